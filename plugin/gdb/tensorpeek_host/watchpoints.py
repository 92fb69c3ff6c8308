"""The function that the condition of a `tensor watch` watchpoint calls; see watchpoints.cpp."""

from __future__ import annotations

import re
from dataclasses import dataclass

import gdb

from . import core

_FUNCTION = "_tensor_watch"
_CALL = re.compile(rf"""\${_FUNCTION}\("(?:[^"\\]|\\.)*", (\d+)""")


@dataclass
class _Watch:
    watchpoint: gdb.Breakpoint
    inferior: gdb.Inferior
    call: str  # without its closing parenthesis
    key: int
    was_enabled: bool = True


_watches: dict[int, _Watch] = {}  # by the number of the watchpoint


class _Changed(gdb.Function):
    """Whether a write matters to 'tensor watch', which sets this condition itself."""

    def invoke(self, *arguments: gdb.Value) -> bool:
        _, key, *conditions = arguments
        try:
            reason = core.reason_to_stop_at_write(int(key))
        except KeyboardInterrupt:
            reason = "interrupted"
        if reason is None or not all(conditions):
            return False
        if not any(w.key == int(key) and w.watchpoint.ignore_count for w in _watches.values()):
            gdb.write(reason + "\n")
        return True


def _restore_call(watch: _Watch) -> None:
    """The user's condition becomes an argument of the call, so that the core still sees every write."""
    number, own = watch.watchpoint.number, watch.watchpoint.condition
    command = f"condition {number} {watch.call}" + (f", ({own}))" if own else ")")
    for attempt in (command, f"with language c -- {command}"):
        core.output_of(attempt)
        if _CALL.search(watch.watchpoint.condition or ""):
            return
    core.output_of(f"with language c -- condition {number} {watch.call})")
    gdb.write(f"Watchpoint {number} has dropped the condition '{own}': write it in C.\n")


def _on_change(changed: gdb.Breakpoint) -> None:
    call = _CALL.search(changed.condition or "")
    if call and changed.number not in _watches:
        _watches[changed.number] = _Watch(changed, gdb.selected_inferior(), call[0], int(call[1]))
    if (watch := _watches.get(changed.number)) is None:
        return
    if changed.enabled and not watch.was_enabled:
        core.refresh_watch(watch.key)
    watch.was_enabled = changed.enabled
    if not call:
        _restore_call(watch)


def _on_user_write(_event: object) -> None:
    for watch in _watches.values():
        core.refresh_watch(watch.key)


def _on_exit(event: gdb.ExitedEvent) -> None:
    """GDB would keep the watchpoints for the next run, in which their addresses mean nothing."""
    for number, watch in list(_watches.items()):
        if watch.inferior == event.inferior:
            watch.watchpoint.delete()
            gdb.write(f"Watchpoint {number} is deleted, because its tensor's process has ended.\n")


def register() -> None:
    _Changed(_FUNCTION)
    gdb.events.breakpoint_modified.connect(_on_change)
    gdb.events.breakpoint_deleted.connect(lambda deleted: _watches.pop(deleted.number, None))
    gdb.events.memory_changed.connect(_on_user_write)
    gdb.events.exited.connect(_on_exit)
