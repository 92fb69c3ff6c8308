"""Copies that GDB keeps of the program's objects: history values and convenience variables."""

from __future__ import annotations

import contextlib
import os
import re

import gdb

from .contents import address_of, bytes_of
from .report import report

_AGGREGATES = (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION, gdb.TYPE_CODE_ARRAY)
_PRINT_COMMAND = re.compile(r" *\d+ +(?:p|pr|pri|prin|print|inspect|call)\b(.*)")
_is_typed_by_hand = os.isatty(0)

_earlier_history = 0  # how many history values there were when the program last ran
_history_at_prompt = 0
is_listing = False


def _on_resume(_event: object) -> None:
    global _earlier_history
    _earlier_history = gdb.history_count()


def _on_prompt(*_nothing: None) -> None:
    global _history_at_prompt
    _history_at_prompt = gdb.history_count()


gdb.events.cont.connect(_on_resume)
gdb.events.inferior_call.connect(_on_resume)
gdb.events.before_prompt.connect(_on_prompt)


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
    """For a printer, which is not told how the user named the value.

    A history value that still equals the memory can be told from the variable only by the command,
    and GDB keeps the commands only at a terminal.
    """
    if _is_typed_by_hand and _earlier_history and gdb.history_count() > _history_at_prompt:
        typed = _PRINT_COMMAND.fullmatch(report("show commands").rstrip().rpartition("\n")[2])
        if typed and names_a_copy(typed[1], _history_at_prompt):
            return True
    return (
        value.type.strip_typedefs().code == gdb.TYPE_CODE_STRUCT
        and address_of(value) is None
        and _is_in_convenience_variable(value)
    )
