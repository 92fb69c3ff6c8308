"""Ordinary breakpoints whose `stop` method asks the core."""

from __future__ import annotations

import re
from typing import Callable

import gdb

from . import timeline
from .report import report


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


def add_breakpoint(location: str, test: Callable[[], str | None]) -> tuple[int, list[str]] | str:
    try:
        breakpoint_ = _Breakpoint(location)
    except (gdb.error, RuntimeError) as error:
        return str(error).rstrip(".")
    breakpoint_.test = test
    places = re.findall(r" at (?:.*/)?(.+:\d+)", report(f"info breakpoints {breakpoint_.number}"))
    return breakpoint_.number, places
