"""Time and memory at ten times the usual sizes."""

import re
import tempfile
from pathlib import Path

from harness import debuggers
from harness.console import Console

from . import at_fresh_stops
from .interfaces import buffers_program, torch_program
from .table import Within
from .whole import commands


def megabytes(console, field):
    status = Path(f"/proc/{console.process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024


def cost(console, command):
    """The time, and how far the debugger's memory rose, counting under 1 MB as 1."""
    before = megabytes(console, "VmRSS")
    Path(f"/proc/{console.process.pid}/clear_refs").write_text("5")  # restarts the peak
    return at_fresh_stops(console, command, 3), max(megabytes(console, "VmHWM") - before, 1)


def costs(debugger, scale, directory):
    with Console(debugger, buffers_program()) as console:
        console.run_to("main", SCALE=scale)
        for job, command in commands(directory, 8192 * scale).items():
            yield f"`{job}`", cost(console, command)
    with Console(debugger, torch_program()) as console:
        console.run_to("main", SCALE=scale, TENSOR_MB=600 * scale, OTHER_MB=600 * scale)("p small")
        yield "`list --all`", cost(console, "tensor list --all")
        yield "all as text", cost(console, "tensor print million --threshold unlimited")


def rows():
    for name in debuggers.INSTALLED:
        with tempfile.TemporaryDirectory() as directory:
            usual, large = (dict(costs(debuggers.find(name), n, directory)) for n in (1, 10))
        for job in usual:
            for i, unit in enumerate(["ms", "MB"]):
                label = f"{name.upper()}: {job}, ten times the size"
                yield label, large[job][i], "the usual size", usual[job][i], Within(12), unit
