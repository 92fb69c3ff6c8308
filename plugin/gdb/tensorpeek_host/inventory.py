"""What `tensor list` searches."""

from __future__ import annotations

import contextlib
import re

import gdb

from . import timeline
from .report import report
from .values import ValueInfo, value_info

_WRITABLE = re.compile(r"^ *(0x\w+) +(0x\w+) +0x\w+ +0x\w+ +rw[x-][ps] *(.*?) *$", re.M)
_WRITABLE_IN_CORE = re.compile(r"(0x\w+)->(0x\w+) at \w+: load\w+ (?!.*READONLY).*HAS_CONTENTS()")


def frame_variables() -> list[tuple[str, ValueInfo]]:
    try:
        frame = gdb.selected_frame()
        block: gdb.Block | None = frame.block()
    except RuntimeError:  # no frame, or no debug information for it
        return []
    symbols: list[gdb.Symbol] = []
    while block is not None:
        symbols[:0] = sorted(block, key=lambda symbol: (not symbol.is_argument, symbol.line))
        block = None if block.function else block.superblock
    variables = []
    for symbol in symbols:
        if symbol.is_argument or symbol.is_variable:
            with contextlib.suppress(gdb.error):
                variables.append((symbol.name, value_info(symbol.value(frame))))
    return variables


def writable_regions() -> list[tuple[int, int, str]]:
    if timeline.process()[0] == timeline.CORE:
        found = _WRITABLE_IN_CORE.findall(report("maint info sections ALLOC"))
    else:
        found = _WRITABLE.findall(report("info proc mappings"))
    return [(int(begin, 16), int(end, 16), file) for begin, end, file in found]
