"""Times a model's step in rounds, and traps before each. Usage: bench_operators.py RESULTS_FILE."""

import itertools
import json
import signal
import sys
import time
from contextlib import nullcontext

import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode


class CheckNan(TorchDispatchMode):
    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        result = operator(*args, **(kwargs or {}))
        for output in result if isinstance(result, (tuple, list)) else [result]:
            is_new = isinstance(output, torch.Tensor) and not operator.is_view
            if is_new and output.is_floating_point():
                output.isnan().any().item()
        return result


torch.set_num_threads(1)
gpt2 = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
tokens = torch.arange(1000, 1032)[None]
mlp = torch.nn.Sequential(*(torch.nn.Linear(64, 64) for _ in range(4)))
optimizer, batch = torch.optim.Adam(mlp.parameters()), torch.randn(32, 64)


def forward():
    with torch.no_grad():
        gpt2(tokens)


def train():
    optimizer.zero_grad()
    mlp(batch).square().mean().backward()
    optimizer.step()


def median_time(step, repeats, context):
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        with context():
            step()
        times.append(time.perf_counter() - start)
    return sorted(times[1:])[repeats // 2]


with open(sys.argv[1], "w", buffering=1) as results:
    # The debugger turns on `catch` for the third round of each four, and `trace` for the fourth.
    for context in itertools.cycle([nullcontext, CheckNan, nullcontext, nullcontext]):
        signal.raise_signal(signal.SIGTRAP)
        times = [median_time(forward, 3, context), median_time(train, 100, context)]
        print(json.dumps(times), file=results)
