"""The user's end of a long command: output that does not wait for the result."""

from __future__ import annotations

import os
import re

import gdb


def announce(text: str) -> None:
    gdb.write(text, gdb.STDERR)
    gdb.flush(gdb.STDERR)


def has_terminal() -> bool:
    # An IDE may start GDB on a terminal, and then talks to it in another language.
    with open("/proc/self/cmdline", "rb") as words:
        in_ide = re.search(rb"\0--?i\w*[=\0](mi|dap)", words.read())
    return (
        os.isatty(1)
        and not in_ide
        and os.environ.get("TERM", "dumb") != "dumb"
        and bool(gdb.parameter("style enabled"))
    )
