"""Copies that GDB keeps of the program's objects: history values and convenience variables."""

from __future__ import annotations

import contextlib
import re

import gdb

from . import core
from .contents import bytes_of
from .report import report

_AGGREGATES = (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION, gdb.TYPE_CODE_ARRAY)
_PRINT_COMMAND = re.compile(r"\s*(?:p|pr|pri|prin|print|inspect|call)(?=[ \t/(*])([ -~\t]+)")
_MOST_ADDRESSES = 10_000

_earlier_history = 0  # how many history values there were when the program last ran
_cleared_history = 0  # how many there were when a print command was last found to name no copy
# The hash of the text that has been shown for an address, or None if there have been several.
_text_at: dict[int | None, int | None] = {}
is_listing = False


def _on_resume(_event: object) -> None:
    global _earlier_history
    _earlier_history = gdb.history_count()


gdb.events.cont.connect(_on_resume)
gdb.events.inferior_call.connect(_on_resume)


def names_a_copy(expression: str, history_count: int) -> bool:
    """Whether it names an object that GDB may have copied before the program last ran."""
    for relative, name in re.findall(r"(?<![\w$])\$(\$?)(\w*)", expression):
        if name and not name.isdigit():
            copy = gdb.convenience_variable(name)
        else:
            number = history_count - int(name or 1) if relative else int(name or 0) or history_count
            copy = gdb.history(number) if 0 < number <= _earlier_history else None
        if copy is not None and copy.type.strip_typedefs().code in _AGGREGATES:
            return True
    return False


def _is_in_convenience_variable(value: gdb.Value) -> bool:
    global is_listing
    is_listing = True  # so that our printers stay out of it
    try:
        names = re.findall(r"^\$(\w+) = ", report("show convenience"), re.M)
    finally:
        is_listing = False
    for name in set(names) - {"_siginfo", "_tlb"}:
        with contextlib.suppress(gdb.error):  # some are computed, and may fail
            copy = gdb.convenience_variable(name)
            if (
                copy is not None
                and copy.type.strip_typedefs().code in _AGGREGATES
                and bytes_of(value) in bytes_of(copy)
            ):
                return True
    return False


def is_a_copy(value: gdb.Value) -> bool:
    """For a printer, which is not told how the user named the value."""
    return (
        value.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT
        and value.address is None
        and _is_in_convenience_variable(value)
    )


def _was_always_shown_as(address: int | None, text: str) -> bool:
    if len(_text_at) > _MOST_ADDRESSES:
        _text_at.clear()
    if address in _text_at and _text_at[address] == hash(text):
        return True
    _text_at[address] = None if address in _text_at else hash(text)
    return False


def would_misquote_history(address: int | None, text: str) -> bool:
    """Whether `text`, which is of the memory as it is now, is about to be shown for a history value.

    One that still equals the variable can be told from it only by the command. Finding that takes
    longer than a print, and is of no use while the text has not changed.
    """
    global _cleared_history
    count = gdb.history_count()
    if _was_always_shown_as(address, text) or count == _cleared_history or not _earlier_history:
        return False
    commands = filter(None, map(_PRINT_COMMAND.fullmatch, core.native_texts()))
    verdicts = {names_a_copy(command[1], count - 1) for command in commands}
    if verdicts != {True}:
        _cleared_history = count
    return verdicts == {True}
