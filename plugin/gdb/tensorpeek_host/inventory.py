"""What `tensor list --all` searches."""

from __future__ import annotations

import re

from . import timeline
from .report import report

_WRITABLE = re.compile(r"^ *(0x\w+) +(0x\w+) +0x\w+ +0x\w+ +rw[x-][ps] *(.*?) *$", re.M)
_WRITABLE_IN_CORE = re.compile(r"(0x\w+)->(0x\w+) at \w+: load\w+ (?!.*READONLY).*HAS_CONTENTS()")


def writable_regions() -> list[tuple[int, int, str]]:
    if timeline.process()[0] == timeline.CORE:
        found = _WRITABLE_IN_CORE.findall(report("maint info sections ALLOC"))
    else:
        found = _WRITABLE.findall(report("info proc mappings"))
    return [(int(begin, 16), int(end, 16), file) for begin, end, file in found]
