"""Connects the module `tensorpeek` to GDB."""

from __future__ import annotations

import contextlib
from typing import Iterator

import gdb

from . import commands, core
from . import tensorpeek_script as module  # type: ignore[attr-defined]


@contextlib.contextmanager
def _in_frame(frame: gdb.Frame | None) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        if frame is not None:
            undo.callback(gdb.selected_frame().select)
            frame.select()
        try:
            yield
        except gdb.GdbError as error:
            raise module.Error(str(error)) from None


def _run(command: str, line: str, frame: gdb.Frame | None) -> str:
    with _in_frame(frame):
        return commands.reply_to(command, line)


def _npy_of(line: str, frame: gdb.Frame | None) -> bytearray:
    with _in_frame(frame):
        return core.npy_of(line)


def register() -> None:
    module.connect(_run, _npy_of)
