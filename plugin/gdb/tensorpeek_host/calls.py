"""Calling a function of the program so that neither it nor an IDE can tell."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from typing import Iterator

import gdb

from . import core, timeline
from .report import setting

UNWIND_ON_SIGNAL = "unwind-on-signal" if timeline.GDB_VERSION >= 15 else "unwindonsignal"

# When the program resumes, even for a call, GDB's DAP server forgets every variable and frame,
# and tells the IDE to.
_DAP_HANDLERS = [
    ("cont", "varref", "clear_vars"),
    ("cont", "frames", "_clear_frame_ids"),
    ("cont", "scopes", "clear_scopes"),
    ("cont", "globalvars", "clear"),
    ("cont", "events", "_cont"),
    ("inferior_call", "events", "_on_inferior_call"),
]


@contextlib.contextmanager
def _interrupt_after(seconds: int) -> Iterator[None]:
    timer = threading.Timer(seconds, os.kill, (gdb.selected_inferior().pid, signal.SIGINT))
    # GDB must be the thread that gets its signals.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    timer.start()
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    try:
        yield
    finally:
        timer.cancel()


def _prepare(undo: contextlib.ExitStack, seconds: int) -> None:
    undo.enter_context(setting("scheduler-locking", "on"))
    undo.enter_context(setting(UNWIND_ON_SIGNAL, "on"))
    if timeline.GDB_VERSION >= 15:
        undo.enter_context(setting("unwind-on-timeout", "on"))
        undo.enter_context(setting("direct-call-timeout", str(seconds)))
    else:
        undo.enter_context(_interrupt_after(seconds))
    for breakpoint_ in gdb.breakpoints():
        if breakpoint_.enabled:
            breakpoint_.enabled = False
            undo.callback(setattr, breakpoint_, "enabled", True)
    for event, module, name in _DAP_HANDLERS:
        if handler := getattr(sys.modules.get(f"gdb.dap.{module}"), name, None):
            getattr(gdb.events, event).disconnect(handler)
            undo.callback(getattr(gdb.events, event).connect, handler)


def _obstacle() -> str | None:
    if timeline.GDB_VERSION >= 15:
        return None
    connection = gdb.selected_inferior().connection
    if connection is None or connection.type != "native":
        return "GDB before 15 cannot limit the time of a call on a remote target: use a newer GDB"
    if timeline.GDB_VERSION < 14 and core.has_amx():
        return "GDB before 14 cannot restore the registers of a processor with AMX: use a newer GDB"
    return None


def call(function: int, arguments: list[int], seconds: int) -> tuple[int | str, bool]:
    """The result or an error, and whether the function began and did not return."""
    if obstacle := _obstacle():
        return obstacle, False
    parameters = ", ".join("unsigned long" for _ in arguments)
    words = ", ".join(f"{argument:#x}UL" for argument in arguments)
    moment = timeline.moment
    try:
        with contextlib.ExitStack() as undo:
            _prepare(undo, seconds)
            return int(
                gdb.parse_and_eval(f"((unsigned long (*)({parameters})) {function:#x})({words})")
            ), False
    except gdb.error as error:
        return str(error).partition("\n")[0], timeline.moment != moment
