"""Ordinary breakpoints, whose condition calls a function that asks the core.

As the test is in the condition, GDB lists it and saves it.
"""

from __future__ import annotations

import contextlib
import re

import gdb

from . import core, timeline
from .report import report

_FUNCTION = "_tensor_find"
_CALL = re.compile(rf"""\${_FUNCTION}\((?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')\)""")

_calls: dict[int, str] = {}  # by the number of the breakpoint


def _text_of(string: gdb.Value) -> str:
    if string.type.code == gdb.TYPE_CODE_STRING:  # Fortran's, which has no terminator
        string = string.cast(gdb.lookup_type("character").array(string.type.sizeof - 1))
    return string.string()


class _Find(gdb.Function):
    """Whether 'tensor find' finds anything, as in $_tensor_find("loss nan")."""

    def invoke(self, test: gdb.Value) -> bool:  # type: ignore[override]
        timeline.moment += 1  # GDB sends no event when it runs on from a hit
        try:
            reason = core.reason_to_stop(_text_of(test))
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
        call_text = _calls[changed.number]
        both = ".and." if call_text.endswith("')") else "&&"
        # The user's part may be one that GDB was told to take although it cannot check it.
        report(f"condition -force {changed.number} ({changed.condition}) {both} {call_text}")


def add_breakpoint(location: str, test: str) -> tuple[int, list[str]] | str:
    try:
        breakpoint_ = gdb.Breakpoint(location)
    except (gdb.error, RuntimeError) as error:
        return str(error).rstrip(".")
    places = re.findall(r" at (?:.*/)?(.+:\d+)", report(f"info breakpoints {breakpoint_.number}"))
    # The condition is in the language of the code that the breakpoint is in: C's, or Fortran's.
    in_c = '"' + test.replace("\\", "\\\\").replace('"', '\\"') + '"'
    for quoted in (in_c, "'" + test.replace("'", "''") + "'"):
        with contextlib.suppress(gdb.error):
            breakpoint_.condition = f"${_FUNCTION}({quoted})"
            return breakpoint_.number, places
    breakpoint_.delete()
    return "GDB takes no condition in the language of that code"


_Find(_FUNCTION)
gdb.events.breakpoint_created.connect(_keep_test)
gdb.events.breakpoint_modified.connect(_keep_test)
