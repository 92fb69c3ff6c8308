"""Ordinary breakpoints, whose condition calls a function that asks the core.

As the test is in the condition, GDB lists it and saves it.
"""

from __future__ import annotations

import re

import gdb

from . import core, timeline
from .report import report

_FUNCTION = "_tensor_find"
_CALL = re.compile(rf'\${_FUNCTION}\("(?:[^"\\]|\\.)*"\)')

_calls: dict[int, str] = {}  # by the number of the breakpoint


class _Find(gdb.Function):
    """Whether 'tensor find' finds anything, as in $_tensor_find("loss nan")."""

    def invoke(self, test: gdb.Value) -> bool:  # type: ignore[override]
        timeline.moment += 1  # GDB sends no event when it runs on from a hit
        try:
            reason = core.reason_to_stop(test.string())
        except KeyboardInterrupt:
            reason = "interrupted"
        if reason is not None:
            gdb.write(reason + "\n")
        return reason is not None


def _keep_test(changed: gdb.Breakpoint) -> None:
    """The user's own condition adds to the test. Removing the condition removes both."""
    if changed.number not in _calls and not changed.condition:
        return
    if call := _CALL.search(changed.condition or ""):
        _calls[changed.number] = call[0]
    elif not changed.condition:
        del _calls[changed.number]
    elif changed.number in _calls:
        changed.condition = f"({changed.condition}) && {_calls[changed.number]}"


def add_breakpoint(location: str, test: str) -> tuple[int, list[str]] | str:
    try:
        breakpoint_ = gdb.Breakpoint(location)
    except (gdb.error, RuntimeError) as error:
        return str(error).rstrip(".")
    quoted = test.replace("\\", "\\\\").replace('"', '\\"')
    breakpoint_.condition = f'${_FUNCTION}("{quoted}")'
    places = re.findall(
        r" at (?:.*/)?(.+:\d+)",
        report(f"info breakpoints {breakpoint_.number}").replace(quoted, ""),
    )
    return breakpoint_.number, places


_Find(_FUNCTION)
gdb.events.breakpoint_created.connect(_keep_test)
gdb.events.breakpoint_modified.connect(_keep_test)
