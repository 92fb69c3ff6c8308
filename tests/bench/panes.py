"""Panes on the bare protocol: with the plugin, with none, and with a formatter that does nothing.

The last is the floor for any formatter that gives children, which both debuggers take only from Python.
"""

import contextlib
import statistics
import tempfile
from pathlib import Path

from harness import debuggers, programs
from harness.panes import Dap, Mi

from . import median_of
from .interfaces import torch_program
from .table import Within

LLDB_NOTHING = """
class Children:
    def __init__(self, value, session): pass
    def update(self): return False
    def has_children(self): return True
    def num_children(self): return 0

def __lldb_init_module(debugger, session):
    for pattern in ("^at::Tensor$", "^Eigen::Matrix<"):
        debugger.HandleCommand(f"type summary add -x {pattern} -s nothing")
        debugger.HandleCommand(f"type synthetic add -x {pattern} -l nothing.Children")
"""
GDB_NOTHING = """
class Printer:
    def to_string(self): return "nothing"
    def children(self): return iter(())
gdb.pretty_printers.append(lambda value: Printer() if value.type.strip_typedefs().tag == "at::Tensor" else None)
"""


def step_and_refresh(pane):
    def work():
        pane.step()
        return pane.changes() if isinstance(pane, Mi) else pane.locals()

    return median_of(work, 5)


def expand_points(pane):
    pane.resume()
    points = pane.locals()["points"]
    return median_of(lambda: pane.children(points), 1)


def compared(job, name, protocol, place, measure, rounds):
    """The three take turns, so that the machine's moods touch all alike."""
    debugger = debuggers.find(name)
    with contextlib.ExitStack() as stack:
        panes = [
            stack.enter_context(protocol(debugger, *place, plugin=plugin))
            for plugin in (True, False, False)
        ]
        script = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "nothing.py"
        script.write_text(LLDB_NOTHING if debugger.is_lldb else GDB_NOTHING)
        panes[-1].command(f"{'command script import' if debugger.is_lldb else 'source'} {script}")
        for pane in panes:
            pane.locals()
        samples = [[measure(pane) for pane in panes] for _ in range(rounds)]
    ours, bare, floor = map(statistics.median, zip(*samples, strict=True))
    yield job, ours, "no plugin", bare, Within(2)
    yield job, ours, "a formatter that does nothing", floor, Within(1.5)


def rows():
    crowd = torch_program(), "crowd", ["crowd"]
    for label, name, protocol in [
        ("lldb-dap", "lldb", Dap),
        ("GDB's DAP", "gdb-18.1", Dap),
        ("GDB/MI", "gdb-18.1", Mi),
    ]:
        job = f"{label}: a step, with 50 large tensors"
        yield from compared(job, name, protocol, crowd, step_and_refresh, 10)
    points = programs.build("bench_points.cpp", "-isystem", "/usr/include/eigen3"), "main"
    job = "lldb-dap: expanding 5,000 `Vector3d`"
    yield from compared(job, "lldb", Dap, points, expand_points, 3)
