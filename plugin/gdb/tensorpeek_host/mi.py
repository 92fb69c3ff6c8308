"""Keeps `-var-update` from showing a child under another's name.

MI updates children by position, and keeps the names that it had. After a change of shape it would
show a row as `impl_`, then fail on meeting that name again. An update therefore ends before the
first changed name, which makes MI drop the rest; the next listing or update adds them back.
"""

from __future__ import annotations

from typing import Callable, Iterator, Tuple, Union

import gdb

from . import timeline

Place = Tuple[Union[int, str], ...]  # a tensor's address, then the names that lead to a row

row_places: dict[int, Place] = {}
gdb.events.stop.connect(lambda _event: row_places.clear())

# For each place: a moment, the names listed before it, and those listed by now. GDB does not say
# when an IDE is done with a place, so those that have gone longest without a listing are dropped.
_MOST_PLACES = 1000
_listed: dict[Place, tuple[int, list[str], list[str]]] = {}


def without_renaming(
    place: Place, children: Iterator[tuple[str, gdb.Value]], is_update: Callable[[], bool]
) -> Iterator[tuple[str, gdb.Value]]:
    moment, before, now = _listed.get(place, (-1, [], []))
    if moment != timeline.moment:
        before = now
    names: list[str] = []
    for name, value in children:
        if before[len(names) : len(names) + 1] not in ([], [name]) and is_update():
            break
        yield name, value
        names.append(name)
    _listed.pop(place, None)
    _listed[place] = timeline.moment, before, names
    if len(_listed) > _MOST_PLACES:
        del _listed[next(iter(_listed))]
