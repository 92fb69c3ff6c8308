"""The hidden breakpoints of `tensor catch` and `tensor trace`.

A hook's work is its condition, because GDB allows a call into the program there and not in `stop`.
"""

from __future__ import annotations

import gdb

from . import core

_FUNCTION = "_tensor_hook"

_wanted: dict[str, bool] = {}  # whether each symbol's hook is to be enabled
_hooks: dict[str, gdb.Breakpoint] = {}
_users_frames: list[int] = []  # the return address to select at the coming stop


def _is_loaded(symbol: str) -> bool:
    try:
        gdb.decode_line(symbol)
    except gdb.error:
        return False
    return True


def _make_hooks(_event: object = None) -> None:
    """GDB disables a pending breakpoint that has been given a condition, so none is made early."""
    for number, (symbol, is_enabled) in enumerate(_wanted.items()):
        if is_enabled and symbol not in _hooks and _is_loaded(symbol):
            hook = _hooks[symbol] = gdb.Breakpoint(symbol, internal=True)
            hook.condition = f"${_FUNCTION}({number})"
            hook.silent = True


def set_hook(symbol: str, is_enabled: bool) -> None:
    _wanted[symbol] = is_enabled
    if symbol not in _hooks:
        _make_hooks()
    elif _hooks[symbol].enabled != is_enabled:
        _hooks[symbol].enabled = is_enabled


class _Hook(gdb.Function):
    """Does the work of one of tensorpeek's own breakpoints, and tells whether it should stop."""

    def invoke(self, number: gdb.Value) -> bool:  # type: ignore[override]
        try:
            text, stops, users_frame = core.on_hook(list(_wanted)[int(number)])
        except KeyboardInterrupt:
            text, stops, users_frame = "interrupted", True, 0
        if text:
            gdb.write(text + "\n")
        if stops:
            _users_frames[:] = [users_frame]
        return stops


def _select_frame(return_address: int) -> None:
    """Inlined functions share the address, so this takes the outermost of them."""
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None:
        if frame.pc() == return_address:
            frame.select()
            if frame.type() != gdb.INLINE_FRAME:
                return
        frame = frame.older()


def _on_stop(_event: object) -> None:
    if _users_frames and (return_address := _users_frames.pop()):
        _select_frame(return_address)
    _on_exit(None)


def _on_exit(_event: object) -> None:
    if _wanted:
        core.on_new_process()


def register() -> None:
    _Hook(_FUNCTION)
    gdb.events.new_objfile.connect(_make_hooks)
    gdb.events.stop.connect(_on_stop)
    gdb.events.exited.connect(_on_exit)
