"""Counts GDB's events, so that what is remembered of the program can expire."""

from __future__ import annotations

import re

import gdb

GDB_VERSION = int(re.findall(r"\d+", gdb.VERSION)[0])

NO_PROCESS, LIVE, CORE = range(3)

run = 0
stop = 0
moment = 0


def _on_new_run(_event: object) -> None:
    global run
    run += 1


def _on_stop(_event: object) -> None:
    global stop
    stop += 1


def _on_resume(_event: object) -> None:
    global moment
    moment += 1


gdb.events.clear_objfiles.connect(_on_new_run)
gdb.events.exited.connect(_on_new_run)
gdb.events.stop.connect(_on_stop)
gdb.events.stop.connect(_on_resume)
gdb.events.cont.connect(_on_resume)
gdb.events.inferior_call.connect(_on_resume)  # for which GDB 14 to 17 send no `cont`


def process() -> tuple[int, int, int, int, int, int]:
    """The fields of the core's ProcessInfo."""
    inferior = gdb.selected_inferior()
    connection = inferior.connection
    if connection is None or not inferior.pid:
        return NO_PROCESS, 0, inferior.num, run, stop, moment
    kind = CORE if connection.type.endswith("core") else LIVE
    return kind, inferior.pid, inferior.num, run << 32 | connection.num, stop, moment
