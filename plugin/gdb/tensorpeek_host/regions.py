"""The program's memory map, which GDB gives only as text."""

from __future__ import annotations

import functools
import os
import re
from typing import Tuple

from . import timeline
from .report import report

Region = Tuple[int, int, bool, str]  # the fields of the core's Region

_MAPPING = re.compile(r"^ *(0x\w+) +(0x\w+) +0x\w+ +0x\w+ *(?:([r-])[w-][x-][ps])? *(.*?) *$", re.M)
_CORE_SEGMENT = re.compile(r"(0x\w+)->(0x\w+) at (\w+): load\w+ (.*)")


@functools.lru_cache(maxsize=1)
def _regions(process: tuple[int, ...]) -> list[Region]:
    regions = [
        (int(begin, 16), int(end, 16), readable != "-", file)
        for begin, end, readable, file in _MAPPING.findall(report("info proc mappings"))
    ]
    if process[0] == timeline.CORE:  # where the mappings above are only those of files
        regions += [
            (int(begin, 16), int(end, 16), "HAS_CONTENTS" in flags, "")
            for begin, end, _, flags in _CORE_SEGMENT.findall(report("maint info sections ALLOC"))
        ]
    return regions


def region_at(address: int) -> Region | None:
    return next(
        (region for region in _regions(timeline.process()) if region[0] <= address < region[1]),
        None,
    )


@functools.lru_cache(maxsize=1)
def _lost_ranges(process: tuple[int, ...]) -> list[range]:
    sections = report("maint info sections ALLOC") if process[0] == timeline.CORE else ""
    path = re.search(r"^Core file:\s+`(.*)', ", sections, re.M)
    if path is None or not os.path.isfile(path[1]):
        return []
    size = os.path.getsize(path[1])
    tails = (
        range(int(begin, 16) + max(size - int(offset, 16), 0), int(end, 16))
        for begin, end, offset, flags in _CORE_SEGMENT.findall(sections)
        if "HAS_CONTENTS" in flags
    )
    return [tail for tail in tails if tail]


def is_lost(address: int, size: int) -> bool:
    """Whether a core was cut short before it. GDB would give what the program started with."""
    lost = _lost_ranges(timeline.process())
    return any(address < tail.stop and address + size > tail.start for tail in lost)
