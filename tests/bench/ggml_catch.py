"""`tensor catch` and `tensor trace` on a model in llama.cpp, with one thread."""

import statistics
import tempfile
from pathlib import Path

from harness import debuggers, ggml
from harness.console import Console

from .table import Within

MODELS = {"14M weights": (512, 4), "0.1M weights": (64, 2)}  # the width, and the layers
WAYS = {
    "plain": ("", ""),
    "callback": ("", "callback=1"),
    "catch": ("catch nonfinite", ""),
    "trace": ("trace start {directory}/trace.jsonl --force", ""),
}


def token_times(debugger, model):
    """The ways take turns, each under the debugger, so that the machine's moods touch all alike."""
    samples = {way: [] for way in WAYS}
    output = model.with_suffix(".out")
    for _ in range(3):
        for way, (command, option) in WAYS.items():
            with Console(debugger, ggml.llama_decode()) as console:
                if command:
                    console.tensor(command.format(directory=model.parent))
                assert "exited" in console(f"run {model} {output} threads=1 steps=100 {option}")
            samples[way] += [line["seconds"] for line in ggml.decoded(output)[1:]]
    return {way: statistics.median(seen) for way, seen in samples.items()}


def rows():
    with tempfile.TemporaryDirectory() as directory:
        for size, shape in MODELS.items():
            model = ggml.write_llama(
                Path(directory, "model.gguf"), ggml.llama_weights(*shape), True
            )
            time = token_times(debuggers.find("gdb"), model)
            catch, trace = (f"GDB: `{way}`, a token, {size}" for way in ["catch", "trace"])
            yield catch, time["catch"], "a plain run", time["plain"]
            yield catch, time["catch"], "an eval callback", time["callback"], Within(1)
            yield trace, time["trace"], "a plain run", time["plain"]
