"""Stepping in an IDE, with 50 large tensors in the pane."""

import statistics
import tempfile
from pathlib import Path

from harness import debuggers, libtorch
from harness.panes import Dap, Mi
from harness.vscode import stopped_in_vscode

from . import median_of
from .table import Within


def step_and_refresh(pane):
    pane.step()
    return pane.changes() if isinstance(pane, Mi) else pane.locals()


def step_in_vscode(name, plugin):
    """From the key press until the pane shows the new values."""
    with (
        tempfile.TemporaryDirectory() as directory,
        stopped_in_vscode(
            Path(directory),
            debuggers.find(name),
            "bench_torch.cpp",
            "break: crowd",
            ["crowd"],
            plugin,
        ) as page,
    ):
        row = page.locator(".debug-variables .monaco-list-row", has_text="steps =")

        def step():
            before = row.text_content()
            page.keyboard.press("F10")
            page.wait_for_function(
                """before => [...document.querySelectorAll('.debug-variables .monaco-list-row')]
                   .some(row => row.textContent.includes('steps =') && row.textContent != before)""",
                arg=before,
            )

        return median_of(step, 15)


def rows():
    for label, name in [("lldb-dap", "lldb"), ("GDB's DAP", "gdb-18.1")]:
        yield (
            f"{label}: a step in VS Code",
            step_in_vscode(name, True),
            "no plugin",
            step_in_vscode(name, False),
            Within(1.2),
        )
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
            f"{label}: a step, on the protocol alone",
            statistics.median(times[ours]),
            "no plugin",
            statistics.median(times[bare]),
            Within(1.2),
        )
