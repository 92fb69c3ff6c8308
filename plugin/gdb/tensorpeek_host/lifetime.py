"""Which local variables the selected frame has yet to construct. A printer is given a value and
not its variable, so they are matched by address."""

from __future__ import annotations

from typing import Iterator, NamedTuple

import gdb

from . import core, timeline
from .contents import REFERENCE_CODES, address_of


class _Place(NamedTuple):
    extent: range
    is_reference: bool  # the extent is then that of what it seems to refer to


_known_for: tuple[int, int, gdb.Frame] | None = None
_unconstructed: list[_Place] = []

_pending_at: dict[tuple[int, int, str], list[tuple[gdb.Symbol, bool]]] = {}
gdb.events.new_objfile.connect(lambda _event: _pending_at.clear())
gdb.events.clear_objfiles.connect(lambda _event: _pending_at.clear())


def _variables(frame: gdb.Frame) -> Iterator[gdb.Symbol]:
    block: gdb.Block | None = frame.block()
    while block is not None:
        yield from (symbol for symbol in block if symbol.needs_frame)
        block = None if block.function else block.superblock


def _place(symbol: gdb.Symbol, frame: gdb.Frame) -> _Place:
    try:
        value = symbol.value(frame)
        is_reference = value.type.strip_typedefs().code in REFERENCE_CODES
        address = address_of(value)
    except gdb.error:
        return _Place(range(0), False)
    size = 0 if address is None else max(1 if is_reference else value.type.sizeof, 1)
    return _Place(range(address or 0, (address or 0) + size), is_reference)


def _is_at_start_of_line(frame: gdb.Frame, file: str, line: int) -> bool:
    """Whether no earlier instruction of the function is on this line."""
    block = frame.block()
    while block.function is None and block.superblock is not None:
        block = block.superblock
    pc = frame.pc()
    while pc > block.start:
        before = gdb.find_pc_line(pc - 1)
        if before.line == line and before.symtab is not None and before.symtab.filename == file:
            return False
        pc = min(before.pc or pc, pc - 1)
    return True


def _pending_variables(frame: gdb.Frame) -> list[tuple[gdb.Symbol, bool]]:
    """Each variable, and whether it is still to be constructed; empty if none is."""
    here = frame.find_sal()
    if here.symtab is None or not here.line:
        return []
    file, path = here.symtab.filename, here.symtab.fullname()

    def is_pending(symbol: gdb.Symbol) -> bool:
        if not symbol.is_variable or symbol.symtab.filename != file:
            return False
        pending = core.is_declaration_pending(path, symbol.line, here.line)
        return _is_at_start_of_line(frame, file, here.line) if pending is None else bool(pending)

    symbols = [(symbol, is_pending(symbol)) for symbol in _variables(frame)]
    return symbols if any(pending for _, pending in symbols) else []


def _find_unconstructed(frame: gdb.Frame) -> list[_Place]:
    # Inlined frames share a pc.
    point = gdb.selected_inferior().num, frame.pc(), str(frame.function())
    if point not in _pending_at:
        _pending_at[point] = _pending_variables(frame)
    symbols = _pending_at[point]
    later = [_place(symbol, frame) for symbol, pending in symbols if pending]
    if not later:
        return []
    # A variable of an inner block may be using the place of one that is declared after the block.
    places = (_place(symbol, frame) for symbol, pending in symbols if not pending)
    taken = {(place.extent.start, place.is_reference) for place in places}
    return [place for place in later if (place.extent.start, place.is_reference) not in taken]


def is_unconstructed(address: int, by_reference: bool) -> bool:
    global _known_for, _unconstructed
    try:
        frame = gdb.selected_frame()
        now = timeline.moment, gdb.selected_inferior().num, frame  # two can have equal frames
        if _known_for != now:
            _known_for, _unconstructed = now, []
            _unconstructed = _find_unconstructed(frame)
    except RuntimeError:  # no frame, or no debug information for it
        return False
    return bool(_unconstructed) and any(
        address in extent and by_reference >= is_reference
        for extent, is_reference in _unconstructed
    )
