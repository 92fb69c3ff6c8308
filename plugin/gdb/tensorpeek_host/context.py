"""Works out whether a value is shown by itself or as one of many, which GDB does not say.

`print` adds its value to the history just before it prints it. For `display` and a watchpoint, the
native stack tells. Neither is documented, so the tests run on each version.
"""

from __future__ import annotations

import contextlib
import functools

import gdb

from . import core

_history_seen = gdb.history_count()
_running = False  # `finish` also adds to the history, before the stop is announced


def _catch_up(_event: object = None) -> None:
    global _history_seen, _running
    _history_seen, _running = gdb.history_count(), False


def _on_resume(_event: object) -> None:
    global _running
    _running = True


def _on_call(event: object) -> None:
    global _running
    _running = not isinstance(event, gdb.InferiorCallPostEvent)


gdb.events.before_prompt.connect(_catch_up)
gdb.events.stop.connect(_catch_up)
gdb.events.cont.connect(_on_resume)
gdb.events.inferior_call.connect(_on_call)


# While `_top_level_call` measures, this holds the native stacks that a printer was called from.
measured_stacks: list[list[int]] | None = None


@functools.lru_cache
def _top_level_call(sample: int) -> tuple[int, int] | None:
    """Finds the function that GDB calls printers from, and its caller for a top-level value.

    They are found by having GDB print a sample both ways, and comparing the stacks.
    """
    global measured_stacks
    stacks = measured_stacks = []
    try:
        core.output_of(f"output (void *) {sample:#x}")
        str(gdb.Value(sample).cast(gdb.lookup_type("void").pointer()))
    finally:
        measured_stacks = None
    alone, among_others = stacks if len(stacks) == 2 else ([], [])
    pairs = zip(alone, alone[1:], among_others[1:])
    return next(((inner, outer) for inner, outer, other in pairs if outer != other), None)


def is_asked_for(value: gdb.Value, sample: int) -> bool:
    """Whether the value is shown by itself. Printing the address `sample` must measure the stack."""
    global _history_seen
    seen, _history_seen = _history_seen, gdb.history_count()
    with contextlib.suppress(gdb.error):
        if seen != _history_seen and core.is_same_object(gdb.history(0), value):
            return not _running
    stack = core.native_callers()
    call = _top_level_call(sample)
    return call is not None and call[0] in stack[:-1] and stack[stack.index(call[0]) + 1] == call[1]
