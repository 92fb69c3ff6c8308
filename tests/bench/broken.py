"""The slowest answer about a broken tensor, of every command on each of tests/programs/broken.cpp."""

import statistics
import tempfile
from pathlib import Path

from harness import broken, debuggers
from harness.console import Console

from . import median_of
from .table import Adds


def commands(directory):
    for operand in broken.operands():
        if not operand.endswith("[0]"):  # `p` of a vector is the debugger's own
            yield f"p {operand}"
        lines = [
            f"print {operand}",
            f"info {operand}",
            *broken.reading_commands(operand, directory),
        ]
        yield from (f"tensor {line}" for line in lines)
    yield from ["tensor list", "tensor list --all"]


def slowest(debugger, program, core, directory):
    """Each command is timed on its first use, from outside, in each of three debuggers."""
    times = {command: [] for command in commands(directory)}
    for _ in range(3):
        with Console(debugger, program) as console:
            if core:
                console.open_core(core).select_frame("main")
            else:
                console.run_to("main")
            for command, taken in times.items():
                taken.append(median_of(lambda command=command: console(command), 1))
    return max((statistics.median(taken), command) for command, taken in times.items())


def rows():
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        cases = {
            "a process": (broken.build(), None),
            "an -O2 build": (broken.build("-O2"), None),
            "a cut core": (broken.build(), broken.core_cut_in_the_heap(Path(first))),
            "a core without a library": (
                broken.build(),
                broken.core_without_a_library(Path(second)),
            ),
        }
        for name in debuggers.INSTALLED:
            for case, (program, core) in cases.items():
                seconds, command = slowest(debuggers.find(name), program, core, first)
                job = f"{name.upper()}: the slowest in {case}, `{' '.join(command.split()[:3])}`"
                yield job, seconds, "nothing", 0, Adds(0.1)
