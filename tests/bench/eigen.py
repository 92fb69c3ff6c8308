"""Eigen matrices in GDB. $EIGEN_PRINTERS is the path of Eigen's debug/gdb/printers.py."""

import os
import sys

from harness import debuggers
from harness.console import Console

from . import at_fresh_stops, python_in
from .whole import program

DOING_NOTHING = """
class Printer:
    def to_string(self): return ""
gdb.pretty_printers.append(lambda value: Printer() if value.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT else None)
"""
SHAPES = {"small": "3×4", "medium": "30×30", "large": "1000×1000"}


def times(setup=None):
    with Console(debuggers.find("gdb"), program(), plugin=setup is None) as console:
        console.run_to("main")
        assert python_in(console, setup or "") == ""
        return {name: at_fresh_stops(console, f"p {name}", 31) for name in SHAPES}


def rows():
    ours = times()
    yield (
        "GDB: `p` of Eigen, 3×4",
        ours["small"],
        "a printer that does nothing",
        times(DOING_NOTHING)["small"],
    )
    if path := os.environ.get("EIGEN_PRINTERS"):
        theirs = times(f"import runpy; runpy.run_path({path!r})['register_eigen_printers'](None)")
        for name, shape in SHAPES.items():
            yield f"GDB: `p` of Eigen, {shape}", ours[name], "Eigen's printer", theirs[name]
    else:
        print("EIGEN_PRINTERS is not set, so Eigen's own printer was not timed", file=sys.stderr)
