"""`tensor catch` and `tensor trace` on PyTorch, beside a plain run and a TorchDispatchMode."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from harness import debuggers, models, programs
from harness.console import Console

from .table import Faster, Within

SCRIPT = programs.SOURCES / "bench_operators.py"
ROUNDS = 5


def measure(name, directory):
    """Returns the times of each job: plain, with the dispatch mode, caught and traced."""
    with Console(debuggers.find(name), programs.Program(Path(sys.executable), SCRIPT)) as console:
        path = f"PYTHONPATH={models.transformers()}"
        console.either(f"settings set target.env-vars {path}", f"set environment {path}")
        console(f"run {SCRIPT} {directory}/times", timeout=600)
        for _ in range(ROUNDS):
            console("continue")
            console("continue")
            console.tensor("catch nan")
            console("continue")
            console.tensor("catch off")
            console.tensor(f"trace start {directory}/trace.jsonl --force")
            console("continue")
            console.tensor("trace stop")
    rounds = [json.loads(line) for line in Path(directory, "times").read_text().splitlines()]
    return [
        [statistics.median(times[job] for times in rounds[way::4]) for way in range(4)]
        for job in range(2)
    ]


def rows():
    jobs = [
        ("distilgpt2's forward pass", 1.15, Within(1.5)),
        ("a small MLP's training step", 1.3, None),
    ]
    for name in debuggers.INSTALLED:
        with tempfile.TemporaryDirectory() as directory:
            measured = measure(name, directory)
        for (job, most, tracing), (plain, mode, caught, traced) in zip(jobs, measured, strict=True):
            label = f"{name.upper()}: `catch nan`, {job}"
            yield label, caught, "a plain run", plain, Within(most)
            added = max(caught - plain, plain / 100)  # Less than that is noise.
            yield f"{label}, time added", added, "a `TorchDispatchMode`", mode - plain, Faster(2)
            yield f"{name.upper()}: `trace`, {job}", traced, "a plain run", plain, tracing
