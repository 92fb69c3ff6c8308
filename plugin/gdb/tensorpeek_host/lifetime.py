"""Which local variables the selected frame has yet to construct."""

from __future__ import annotations

from typing import Iterator

import gdb

from . import timeline

_known_for: tuple[int, gdb.Frame] | None = None
_unconstructed: list[range] = []


def _locals(frame: gdb.Frame) -> Iterator[gdb.Symbol]:
    block: gdb.Block | None = frame.block()
    while block is not None:
        yield from (symbol for symbol in block if symbol.is_variable and symbol.needs_frame)
        block = None if block.function else block.superblock


def _extent(symbol: gdb.Symbol, frame: gdb.Frame) -> range:
    """Empty unless the variable is itself in memory."""
    value = symbol.value(frame)
    code = value.type.strip_typedefs().code
    if code not in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_PTR) or value.address is None:
        return range(0)
    return range(int(value.address), int(value.address) + max(value.type.sizeof, 1))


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


def _find_unconstructed(frame: gdb.Frame) -> list[range]:
    here = frame.find_sal()
    if here.symtab is None or not here.line:
        return []
    file = here.symtab.filename
    symbols = [symbol for symbol in _locals(frame) if symbol.symtab.filename == file]
    declares = any(symbol.line == here.line for symbol in symbols)
    at_start = declares and _is_at_start_of_line(frame, file, here.line)
    first_line_to_run = here.line if at_start else here.line + 1

    later = [_extent(symbol, frame) for symbol in symbols if symbol.line >= first_line_to_run]
    if not any(later):
        return []
    # A variable of an inner block may be using the place of one that is declared after the block.
    taken = {_extent(symbol, frame).start for symbol in symbols if symbol.line < first_line_to_run}
    return [extent for extent in later if extent.start not in taken]


def is_unconstructed(address: int) -> bool:
    global _known_for, _unconstructed
    try:
        frame = gdb.selected_frame()
        if _known_for != (timeline.moment, frame):
            _known_for, _unconstructed = (timeline.moment, frame), []
            _unconstructed = _find_unconstructed(frame)
    except RuntimeError:  # no frame, or no debug information for it
        return False
    return any(address in extent for extent in _unconstructed)
