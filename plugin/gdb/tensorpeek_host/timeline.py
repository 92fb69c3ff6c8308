"""Counts GDB's events, so that what is remembered of the program can expire."""

from __future__ import annotations

import functools
import re

import gdb

GDB_VERSION = int(re.findall(r"\d+", gdb.VERSION)[0])

NO_PROCESS, LIVE, CORE, RECORDING = range(4)

run = 0
libraries = 0
stop = 0
moment = 0


def _on_new_run(_event: object) -> None:
    global run
    run += 1


def _on_libraries(_event: object) -> None:
    global libraries
    libraries += 1


def _on_stop(_event: object) -> None:
    global stop
    stop += 1


def _on_resume(_event: object) -> None:
    global moment
    moment += 1


gdb.events.clear_objfiles.connect(_on_new_run)
gdb.events.new_objfile.connect(_on_libraries)
gdb.events.exited.connect(_on_new_run)
gdb.events.stop.connect(_on_stop)
gdb.events.stop.connect(_on_resume)
gdb.events.cont.connect(_on_resume)
gdb.events.inferior_call.connect(_on_resume)  # for which GDB 14 to 17 send no `cont`


@functools.lru_cache(maxsize=1)
def _pointer_bytes(_inferior: int, _libraries: int) -> int:
    """With no program, GDB assumes a 32-bit processor."""
    return gdb.Value(0).type.pointer().sizeof if gdb.objfiles() else 8


def _trace_frame() -> int:
    """The one that `tfind` has selected, counted from 1, or 0. GDB sends no event for that."""
    number = gdb.convenience_variable("trace_frame")
    return 0 if number is None else int(number) + 1


def _replays_branches() -> bool:
    """A full recording writes the past back into the process, but one of branches does not."""
    recording = gdb.current_recording()
    return (
        recording is not None
        and recording.method == "btrace"
        and recording.replay_position is not None
    )


def process() -> tuple[int, int, int, int, int, int, int, int]:
    """The fields of the core's ProcessInfo."""
    inferior = gdb.selected_inferior()
    number, pid, connection = inferior.num, inferior.pid, inferior.connection
    pointer_bytes = _pointer_bytes(number, libraries)
    if connection is None or not pid:
        return NO_PROCESS, 0, number, run, libraries, stop, moment, pointer_bytes
    route = connection.type
    if route.endswith("core"):
        return CORE, pid, number, run << 32 | connection.num, libraries, stop, moment, pointer_bytes
    trace_frame = 0 if route == "native" else _trace_frame()
    kind = RECORDING if trace_frame or _replays_branches() else LIVE
    return (
        kind,
        pid,
        number,
        run << 32 | connection.num,
        libraries,
        trace_frame << 32 | stop,
        moment,
        pointer_bytes,
    )
