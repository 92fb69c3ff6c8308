"""Output that depends on the terminal: pictures, and progress that does not wait for the result."""

from __future__ import annotations

import os
import re

import gdb

from . import core

_PIECE = 1 << 16  # Ctrl-C is noticed only between writes


def show_lines(text: str) -> None:
    # GDB's pager counts bytes as columns, so it would take each line of a picture for several.
    width = None if text.isascii() else gdb.parameter("width")
    try:
        if width:
            gdb.execute("set width 0")
        for start in range(0, len(text), _PIECE):
            gdb.write(text[start : start + _PIECE])
        gdb.write("\n")
    finally:
        if width:
            gdb.execute(f"set width {width}")


def announce(text: str) -> None:
    gdb.write(text, gdb.STDERR)
    gdb.flush(gdb.STDERR)


def has_terminal() -> bool:
    # An IDE may start GDB on a terminal, and then talks to it in another language.
    in_ide = re.search(r"\0--?i\w*[=\0](mi|dap)", "\0".join(core.own_arguments()))
    return (
        os.isatty(1)
        and not in_ide
        and os.environ.get("TERM", "dumb") != "dumb"
        and bool(gdb.parameter("style enabled"))
    )
