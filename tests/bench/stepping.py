"""Stepping in an IDE, with 50 large tensors in the pane."""

import functools
import tempfile
from pathlib import Path

from harness import debuggers, libtorch
from harness.vscode import stopped_in_vscode

from . import median_of
from .table import Within


def step_in_vscode(name, plugin):
    """From the key press until the pane shows the new values."""
    with (
        tempfile.TemporaryDirectory() as directory,
        stopped_in_vscode(
            Path(directory),
            debuggers.find(name),
            functools.partial(libtorch.build, "bench_torch.cpp"),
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
