"""The facts that the core asks of a frame. plugin/core/frame.h says what each must be."""

from __future__ import annotations

import contextlib
import functools
import re
from typing import Iterator, Tuple

import gdb

from .report import decoded, report, setting
from .values import ValueInfo, value_info

AssemblyLine = Tuple[int, int, str]  # address, size, text
FrameInfo = Tuple["Frame", int, bool, int]  # the frame, and the fields of the core's Point

# The core's Declaration::Kind.
ARGUMENT, LOCAL, STATIC_LOCAL = range(3)

_OTHER_LANGUAGES = re.compile(r".*\.(f\d*|for|ftn|rs|go|ad[bs]|d|pas|pp|zig)", re.I)


def _blocks_outwards(block: gdb.Block | None) -> Iterator[gdb.Block]:
    while block is not None and not block.is_static and not block.is_global:
        yield block
        block = block.superblock


def _file_of(place: gdb.Symbol | gdb.Symtab_and_line) -> str:
    return "" if place.symtab is None else decoded(place.symtab.fullname)


def _name_of(symbol: gdb.Symbol) -> str:
    return decoded(lambda: symbol.print_name)


@functools.lru_cache
def _stack_register(architecture: gdb.Architecture) -> gdb.RegisterDescriptor | str:
    """GDB searches all the registers for a name, which takes a twentieth of a small print."""
    return architecture.registers().find("rsp") or "sp"


class Frame:
    def __init__(self, frame: gdb.Frame) -> None:
        self._frame = frame

    def build(self) -> tuple[str, bool, bool, bool, int]:
        function = self._frame.function()
        if function is None:
            return "", False, False, False, 0
        objfile = function.symtab.objfile
        levels = re.findall(r" -O(\w*)", function.symtab.producer or "")
        return (
            decoded(
                lambda: (objfile.owner or objfile).filename or ""
            ),  # not a file of debug information
            not _OTHER_LANGUAGES.fullmatch(decoded(lambda: function.symtab.filename)),
            self._frame.architecture().name().startswith("i386:x86-64"),
            levels[-1:] not in ([], ["0"]),
            next((one.end for one in _blocks_outwards(self._frame.block()) if one.function), 0),
        )

    def stack_pointer(self) -> int:
        try:
            return int(self._frame.read_register(_stack_register(self._frame.architecture())))
        except (gdb.error, ValueError):  # as in a trace frame without registers
            return 0

    def stack_end(self) -> int:
        # `info frame` would print the arguments, and so come back to our printer.
        found = re.search(r"stack=(0x\w+)", str(self._frame))
        return int(found[1], 16) if found else 0

    def caller(self) -> FrameInfo | None:
        try:
            older = self._frame.older()
            return None if older is None else _info(older)
        except gdb.error:
            return None

    @functools.cached_property
    def _symbols(self) -> list[gdb.Symbol]:
        symbols: list[gdb.Symbol] = []
        with contextlib.suppress(RuntimeError):  # there is no debug information
            for block in _blocks_outwards(self._frame.block()):
                variables = (symbol for symbol in block if symbol.is_argument or symbol.is_variable)
                symbols[:0] = sorted(variables, key=lambda one: (not one.is_argument, one.line))
                if block.function:
                    break
        return symbols

    def declarations(self) -> list[tuple[str, int, str, int]]:
        def kind_of(symbol: gdb.Symbol) -> int:
            if symbol.is_argument:
                return ARGUMENT
            return STATIC_LOCAL if symbol.addr_class == gdb.SYMBOL_LOC_STATIC else LOCAL

        def file_of(symbol: gdb.Symbol) -> str:
            # After GCC's link-time optimisation, GDB looks the file up in the wrong table.
            return "" if "GIMPLE" in (symbol.symtab.producer or "") else _file_of(symbol)

        return [(_name_of(one), kind_of(one), file_of(one), one.line) for one in self._symbols]

    def value_of(self, index: int) -> ValueInfo | None:
        try:
            return value_info(self._symbols[index].value(self._frame))
        except (gdb.error, IndexError, UnicodeDecodeError):
            return None

    @functools.cached_property
    def _real_function(self) -> tuple[str, int] | None:
        """The name and entry of the function that any others are inlined in."""
        function = _outwards_to_real(self._frame)[-1].function()
        return (
            None if function is None else (_name_of(function), int(function.value().address or 0))
        )

    def levels_at(self, address: int) -> list[tuple[str, int, str, int]]:
        progspace = gdb.selected_inferior().progspace
        place: gdb.Symbol | gdb.Symtab_and_line = progspace.find_pc_line(address)
        levels = []
        with contextlib.suppress(RuntimeError):
            for block in _blocks_outwards(progspace.block_for_pc(address)):
                if (function := block.function) is None:
                    continue
                # A lambda or an OpenMP region is nested in another function's block, as an inlined
                # call is. The block of a function that has a cold part may start with that.
                entry = int(function.value().address or 0)
                is_inlined = (_name_of(function), entry) != self._real_function
                start = block.start if is_inlined else entry
                levels.append((_name_of(function), start, _file_of(place), place.line))
                if not is_inlined:
                    break
                place = function  # the symbol of an inlined function has the line of its call
        return levels[::-1]

    def disassemble_from(self, address: int, count: int = 8) -> list[AssemblyLine]:
        try:
            with setting("disassembly-flavor", "att"):
                listing = self._frame.architecture().disassemble(address, count=count)
        except (gdb.error, UnicodeDecodeError):
            return []
        return [(line["addr"], line["length"], line["asm"]) for line in listing]

    def disassemble_function(self) -> list[AssemblyLine]:
        # Only the command knows of a function's several ranges, and it does not give sizes.
        with setting("disassembly-flavor", "att"):
            text = report(f"disassemble {self._frame.pc() - _is_caller(self._frame):#x}")
        lines: list[AssemblyLine] = []
        for part in text.split("Address range"):
            found = [
                (int(at, 16), code)
                for at, code in re.findall(r"^(?:=>)? +(0x\w+).*?:\t(.*)", part, re.M)
            ]
            lines += [
                (at, following[0] - at, code) for (at, code), following in zip(found, found[1:])
            ]
            lines += self.disassemble_from(found[-1][0], 1) if found else []
        return lines


def _is_caller(frame: gdb.Frame) -> bool:
    newer = frame.newer()
    while newer is not None and newer.type() == gdb.INLINE_FRAME:
        newer = newer.newer()
    return newer is not None and newer.type() not in (gdb.SIGTRAMP_FRAME, gdb.DUMMY_FRAME)


def _outwards_to_real(frame: gdb.Frame) -> list[gdb.Frame]:
    frames = [frame]
    while frames[-1].type() == gdb.INLINE_FRAME and (older := frames[-1].older()) is not None:
        frames.append(older)
    return frames


def _info(frame: gdb.Frame) -> FrameInfo:
    return Frame(frame), frame.pc(), _is_caller(frame), len(_outwards_to_real(frame)) - 1


def selected_frame() -> FrameInfo | None:
    try:
        return _info(gdb.selected_frame())
    except gdb.error:
        return None
