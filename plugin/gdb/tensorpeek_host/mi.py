"""Keeps `-var-update` from showing a child under another's name.

MI updates children by position, and keeps the names that it had. After a change of shape it would
show a row as `impl_`, then fail on meeting that name again. An update therefore ends before the
first changed name, which makes MI drop the rest; the next listing or update adds them back.
"""

from __future__ import annotations

from typing import Callable, Iterator, Tuple, Union

import gdb

from . import core

Location = Tuple[Union[int, str], ...]  # a tensor's address, then the names that lead to a row

row_locations: dict[int, Location] = {}
gdb.events.stop.connect(lambda _event: row_locations.clear())

# Each entry holds a resume count, the names listed before that resume, and those listed since. GDB
# does not say when an IDE is done with a location, so the least recently listed ones are dropped.
_MOST_LOCATIONS = 1000
_listed: dict[Location, tuple[int, list[str], list[str]]] = {}


def without_renaming(
    location: Location, children: Iterator[tuple[str, gdb.Value]], is_update: Callable[[], bool]
) -> Iterator[tuple[str, gdb.Value]]:
    resumes, before, now = _listed.get(location, (-1, [], []))
    if resumes != core.resumes():
        before = now
    names: list[str] = []
    for name, value in children:
        if before[len(names) : len(names) + 1] not in ([], [name]) and is_update():
            break
        yield name, value
        names.append(name)
    _listed.pop(location, None)
    _listed[location] = core.resumes(), before, names
    if len(_listed) > _MOST_LOCATIONS:
        del _listed[next(iter(_listed))]
