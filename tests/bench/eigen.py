"""Eigen matrices in GDB. $EIGEN_PRINTERS is the path of Eigen's debug/gdb/printers.py."""

import contextlib
import os
import statistics
import sys

from harness import debuggers
from harness.console import Console

from . import at_fresh_stops, python_in
from .interfaces import buffers_program
from .table import Faster, Within

DOING_NOTHING = """
class Printer:
    def to_string(self): return ""
gdb.pretty_printers.append(lambda value: Printer() if value.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT else None)
"""
SHAPES = {"small": "3×4", "medium": "30×30", "large": "1000×1000"}


def times(printers):
    """By printer and matrix. They take turns, so that the machine's moods touch all alike."""
    with contextlib.ExitStack() as stack:
        consoles = {}
        for printer, setup in printers.items():
            console = Console(debuggers.find("gdb"), buffers_program(), plugin=not setup)
            consoles[printer] = stack.enter_context(console).run_to("main")
            assert python_in(console, setup) == ""
        samples = {(printer, name): [] for printer in printers for name in SHAPES}
        for _ in range(9):
            for (printer, name), seen in samples.items():
                seen.append(at_fresh_stops(consoles[printer], f"p {name}", 9))
    return {key: statistics.median(seen) for key, seen in samples.items()}


def rows():
    printers = {"ours": "", "nothing": DOING_NOTHING}
    if path := os.environ.get("EIGEN_PRINTERS"):
        printers["eigen"] = (
            f"import runpy; runpy.run_path({path!r})['register_eigen_printers'](None)"
        )
    else:
        print("EIGEN_PRINTERS is not set, so Eigen's own printer is not timed", file=sys.stderr)
    time = times(printers)
    nothing = "a printer that does nothing"
    yield "GDB: `p`, 3×4", time["ours", "small"], nothing, time["nothing", "small"], Within(1.5)
    for name, shape in SHAPES.items() if path else []:
        target = Faster(2 if name == "small" else 10)
        yield (
            f"GDB: `p`, {shape}",
            time["ours", name],
            "Eigen's printer",
            time["eigen", name],
            target,
        )
