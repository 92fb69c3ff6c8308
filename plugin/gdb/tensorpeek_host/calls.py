"""Hides a function call from breakpoints and from GDB's DAP server. control.cpp calls this."""

import contextlib
import os
import signal
import sys
import threading

import gdb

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


def evaluate_unnoticed(expression: str) -> int:
    with contextlib.ExitStack() as undo:
        for breakpoint_ in gdb.breakpoints():
            if breakpoint_.enabled:
                breakpoint_.enabled = False
                undo.callback(setattr, breakpoint_, "enabled", True)
        for event, module, name in _DAP_HANDLERS:
            if handler := getattr(sys.modules.get(f"gdb.dap.{module}"), name, None):
                getattr(gdb.events, event).disconnect(handler)
                undo.callback(getattr(gdb.events, event).connect, handler)
        return int(gdb.parse_and_eval(expression))


def evaluate_with_timer(expression: str, seconds: int) -> int:
    """GDB before 15 has no time limit for a call, so a timer interrupts the program."""
    timer = threading.Timer(seconds, os.kill, (gdb.selected_inferior().pid, signal.SIGINT))
    # The timer's thread blocks all signals, because GDB expects them on its own thread.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    timer.start()
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    try:
        return evaluate_unnoticed(expression)
    finally:
        timer.cancel()
