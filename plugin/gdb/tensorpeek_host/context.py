"""Whether a value is the very one that `print` was given, which GDB does not say.

`print` adds its value to the history just before it prints it. That is not documented, so the
tests run on each version.
"""

from __future__ import annotations

import gdb

from .contents import REFERENCE_CODES, address_of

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


def _identity(value: gdb.Value) -> tuple[gdb.Type, int | None]:
    if value.type.strip_typedefs().code in REFERENCE_CODES:
        value = value.referenced_value()
    return value.type.strip_typedefs().unqualified(), address_of(value)


def is_asked_for(value: gdb.Value) -> bool:
    global _history_seen
    seen, _history_seen = _history_seen, gdb.history_count()
    try:
        return (
            seen != _history_seen and not _running and _identity(gdb.history(0)) == _identity(value)
        )
    except gdb.error:
        return False
