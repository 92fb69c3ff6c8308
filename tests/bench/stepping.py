"""Stepping in an IDE, with 50 large tensors in the pane."""

import statistics

from harness import debuggers, libtorch
from harness.panes import Dap, Mi

from . import median_of


def step_and_refresh(pane):
    pane.step()
    return pane.changes() if isinstance(pane, Mi) else pane.locals()


def rows():
    program = libtorch.build("bench_torch.cpp")
    for label, name, protocol in [
        ("lldb-dap", "lldb", Dap),
        ("GDB's DAP", "gdb-18.1", Dap),
        ("GDB/MI", "gdb-18.1", Mi),
    ]:
        debugger = debuggers.find(name)
        with (
            protocol(debugger, program, "crowd", ["crowd"]) as ours,
            protocol(debugger, program, "crowd", ["crowd"], plugin=False) as bare,
        ):
            times = {ours: [], bare: []}
            for pane in times:
                pane.locals()
            for _ in range(10):
                for pane, samples in times.items():
                    samples.append(median_of(lambda pane=pane: step_and_refresh(pane), 5))
        yield (
            f"{label}: a step, with 50 tensors",
            statistics.median(times[ours]),
            "no plugin",
            statistics.median(times[bare]),
        )
