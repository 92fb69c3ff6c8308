"""Saves distilgpt2 and some of its values, stops, and runs it. Its first tanh is in an MLP."""

import signal
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

torch.set_grad_enabled(False)
model = AutoModelForCausalLM.from_pretrained(sys.argv[2])
batch = AutoTokenizer.from_pretrained(sys.argv[2])(
    "A value is right or absent", return_tensors="pt"
)
mlp, expected = model.transformer.h[0].mlp, {}
hook = mlp.c_fc.register_forward_hook(lambda _, __, y: expected.update(hidden_states=y))
out = model(**batch, output_hidden_states=True)
hook.remove()
expected["frame3::self.c_fc.weight"] = mlp.c_fc.weight
for text in [
    "out.logits",
    "out[0]",
    "out['hidden_states'][-1]",
    "batch['input_ids'][0]",
    "batch.input_ids",
]:
    expected[text] = eval(text)
torch.save(expected, f"{sys.argv[1]}/expected.pt")
model.transformer.h[3].attn.c_proj.bias[5] = torch.inf
torch.save(model.state_dict(), f"{sys.argv[1]}/state.pt")
signal.raise_signal(signal.SIGTRAP)
model(**batch)
