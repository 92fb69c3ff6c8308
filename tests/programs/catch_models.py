"""Plants faults at random in a real model, and writes what a TorchDispatchMode sees of each.

Usage: catch_models.py MODEL TRUTH_FILE. It traps between the runs with the mode and those without.
"""

import json
import random
import signal
import sys

import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode


class FirstNonfinite(TorchDispatchMode):
    first = None

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **(kwargs or {}))
        output = result[0] if isinstance(result, (tuple, list)) else result
        is_view = any(returned.alias_info and not returned.alias_info.is_write
                      for returned in operator._schema.returns)  # fmt: skip
        name = operator._schema.name
        is_checked = isinstance(output, torch.Tensor) and not is_view and "empty" not in name
        if self.first is None and is_checked and (output.isnan() | output.isposinf()).any():
            self.first = {"name": name, "shape": list(output.shape), "count": output.numel()}
        return result


def load(name):
    if name == "distilgpt2":
        model = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
        return model, torch.arange(1000, 1008)[None]
    model = transformers.ResNetModel.from_pretrained("microsoft/resnet-50")
    return model, torch.randn(1, 3, 64, 64)


def run_with_fault(model, inputs, seed):
    """The fault is in a row of one weight: a NaN, or numbers that are finite and overflow."""
    chance = random.Random(seed)
    weights = [(name, weight) for name, weight in model.named_parameters()
               if weight.dim() > 1 and "wte" not in name and "wpe" not in name]  # fmt: skip
    _, weight = chance.choice(weights)
    values = weight.detach().numpy()
    healthy = values.copy()
    if seed % 2:
        values.flat[chance.randrange(values.size)] = float("nan")
    else:
        values[:] = (values > 0) * 3e38
    model(inputs)
    values[:] = healthy


@torch.no_grad()
def main(name, truth_file):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    model, inputs = load(name)
    truths = []
    for seed in range(4):
        with FirstNonfinite() as mode:
            run_with_fault(model, inputs, seed)
        truths.append(mode.first)
    with open(truth_file, "w") as file:
        json.dump(truths, file)

    signal.raise_signal(signal.SIGTRAP)
    model(inputs)
    if name == "distilgpt2":
        model.generate(inputs, max_new_tokens=2, do_sample=True, top_k=20, typical_p=0.9)
    for seed in range(4):
        run_with_fault(model, inputs, seed)


main(*sys.argv[1:])
