"""Ordinary breakpoints whose `stop` method asks the core."""

from __future__ import annotations

from typing import Callable

import gdb

from . import timeline


class _Breakpoint(gdb.Breakpoint):
    test: Callable[[], str | None]

    def stop(self) -> bool:
        timeline.moment += 1  # GDB sends no event when it runs on from a hit
        try:
            reason = self.test()
        except KeyboardInterrupt:
            reason = "interrupted"
        if reason is not None:
            gdb.write(reason + "\n")
        return reason is not None


def add_breakpoint(location: str, test: Callable[[], str | None]) -> int | str:
    try:
        breakpoint_ = _Breakpoint(location)
    except (gdb.error, RuntimeError) as error:
        return str(error).rstrip(".")
    breakpoint_.test = test
    return breakpoint_.number
