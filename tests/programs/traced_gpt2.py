"""Runs distilgpt2 once for each argument, and stops before and after each pass.

An argument is `DTYPE,ATTENTION,FAULT,LAYER,SEED`, where LAYER counts the model's Conv1D modules.
"""

import random
import signal
import sys

import torch
from transformers import AutoModelForCausalLM
from transformers.pytorch_utils import Conv1D

torch.set_grad_enabled(False)
model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
layers = [module for module in model.modules() if isinstance(module, Conv1D)]
sound = {parameter: parameter.data for parameter in model.parameters()}
tokens = torch.tensor([[464, 2068, 7586, 21831, 18045, 625, 262, 16931, 3290, 11, 290, 788]])

for argument in sys.argv[1:]:
    dtype, attention, fault, layer, seed = argument.split(",")
    for parameter, values in sound.items():
        parameter.data = values.to(getattr(torch, dtype))
    model.set_attn_implementation(attention)
    weight = layers[int(layer)].weight
    if fault == "changed":
        weight.data = weight.data.clone()
        weight.view(-1)[random.Random(seed).randrange(weight.numel())] += 4
    elif fault == "transposed":
        weight.data = weight.data.T.reshape(weight.shape)
    signal.raise_signal(signal.SIGTRAP)
    model(tokens)
    signal.raise_signal(signal.SIGTRAP)
