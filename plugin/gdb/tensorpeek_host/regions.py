"""The program's memory map, which GDB gives only as text."""

from __future__ import annotations

import bisect
import functools
import os
import re
from typing import Iterator, Tuple

from . import timeline
from .report import report

Region = Tuple[int, int, bool, str]  # the fields of the core's Region

_MAPPING = re.compile(r"^ *(0x\w+) +(0x\w+) +0x\w+ +0x\w+ *(?:([r-])[w-][x-][ps])? *(.*?) *$", re.M)
_CORE_SEGMENT = re.compile(r"(0x\w+)->(0x\w+) at (\w+): load\w+ (.*)")
_FILE_SECTION = re.compile(
    r"^\s*(0x\w+) - (0x\w+) is (?!load\d|\.l?data\b(?!\.rel\.ro)|\.l?bss\b)", re.M
)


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


def _spans(found: list[tuple[str, ...]]) -> list[tuple[int, int]]:
    return [(int(begin, 16), int(end, 16)) for begin, end, *_ in found]


def _cut_off(sections: str) -> list[tuple[int, int]]:
    """What a core that was cut short has lost. GDB would give what the program started with."""
    path = re.search(r"^Core file:\s+`(.*)', ", sections, re.M)
    if path is None or not os.path.isfile(path[1]):
        return []
    size = os.path.getsize(path[1])
    return [
        (int(begin, 16) + max(size - int(offset, 16), 0), int(end, 16))
        for begin, end, offset, flags in _CORE_SEGMENT.findall(sections)
        if "HAS_CONTENTS" in flags
    ]


def _left_to_files(sections: str) -> Iterator[tuple[int, int]]:
    """Mapped data that the core leaves out. GDB would give what the file holds today.

    The constant sections of the program and its libraries are kept, as all debugging rests on those files.
    """
    dumped = [
        segment for segment in _CORE_SEGMENT.findall(sections) if "HAS_CONTENTS" in segment[3]
    ]
    kept = sorted(_spans(dumped + _FILE_SECTION.findall(report("info files"))))
    for begin, end in _spans(_MAPPING.findall(report("info proc mappings"))):
        for first, last in kept:
            if first < end and last > begin:
                yield begin, first
                begin = last
        yield begin, end


@functools.lru_cache(maxsize=1)
def _lost_ranges(process: tuple[int, ...]) -> list[tuple[int, int]]:
    """Each is its end and then its beginning, to be searched by halving."""
    sections = report("maint info sections ALLOC")
    lost = [*_cut_off(sections), *_left_to_files(sections)]
    return sorted((end, begin) for begin, end in lost if begin < end)


def is_lost(address: int, size: int) -> bool:
    """Whether the target is a core file, and GDB would read these bytes from another file."""
    process = timeline.process()
    lost = _lost_ranges(process) if process[0] == timeline.CORE else []
    index = bisect.bisect_left(lost, (address + 1, 0))
    return index < len(lost) and lost[index][1] < address + size
