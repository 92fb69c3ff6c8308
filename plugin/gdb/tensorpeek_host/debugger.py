"""The functions that the core calls. plugin/core/debugger.h and type.h say what each must do."""

from __future__ import annotations

import functools
import os
import re

import gdb

from .breakpoints import add_breakpoint
from .calls import call
from .cuda import has_devices, has_unfinished_kernel, is_cuda_gdb, is_in_kernel, read_device
from .inventory import frame_variables, writable_regions
from .regions import is_lost, region_at
from .report import report
from .terminal import announce, has_terminal
from .timeline import process
from .values import TypeInfo, ValueInfo, fields, target, template_argument, type_info, value_info

__all__ = [
    "call", "fields", "has_devices", "has_unfinished_kernel", "is_cuda_gdb", "is_in_kernel",
    "process", "read_device", "region_at", "target", "template_argument",
    "add_breakpoint", "announce", "frame_variables", "has_terminal", "writable_regions",
]  # fmt: skip


def evaluate(expression: str, may_call: int) -> ValueInfo | str | None:
    """The value, an error, or None if it takes a call that is not allowed."""
    # Each `set` takes time and is reported to an IDE, and a name alone calls nothing.
    is_name = re.fullmatch(r"[\w$:]+", expression)
    forbid = not may_call and not is_name and gdb.parameter("may-call-functions")
    if forbid:
        gdb.execute("set may-call-functions off")
    try:
        return value_info(gdb.parse_and_eval(expression))
    except gdb.error as error:
        refused = not may_call and "may-call-functions" in str(error)
        return None if refused else str(error).rstrip(".")
    finally:
        if forbid:
            gdb.execute("set may-call-functions on")


def find_type(name: str) -> TypeInfo | None:
    try:
        return type_info(gdb.lookup_type(name))
    except gdb.error:
        return None


def _is_named(path: str | None, prefix: str) -> bool:
    return os.path.basename(path or "").startswith(prefix)


def _library_at(address: int) -> str | None:
    return gdb.selected_inferior().progspace.solib_name(address)


def find_symbol(name: str, library: str) -> list[int]:
    def listed_by(text: str, pattern: str) -> list[int]:
        addresses = (int(word, 16) for word in re.findall(pattern, text, re.M))
        return [address for address in addresses if _is_named(_library_at(address), library)]

    first = report(f"info address {name}")
    # That is quick, but may be another library's function of the same name.
    return listed_by(first, r"at (?:address )?(0x\w+)") or listed_by(
        first and report(f"info functions ^{name}$"), r"^(0x\w+)"
    )


@functools.lru_cache(maxsize=16)
def _has_library(progspace: gdb.Progspace, library: str) -> bool:
    return any(_is_named(objfile.username, library) for objfile in progspace.objfiles())


gdb.events.new_objfile.connect(lambda _event: _has_library.cache_clear())
gdb.events.clear_objfiles.connect(lambda _event: _has_library.cache_clear())


def has_library(library: str) -> bool:
    return _has_library(gdb.selected_inferior().progspace, library)


def is_inside(library: str) -> bool:
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None and not _is_named(_library_at(frame.pc()), library):
        frame = frame.older()
    return frame is not None


def read(address: int, into: memoryview) -> bool:
    if is_lost(address, len(into)):
        return False
    try:
        into[:] = memoryview(gdb.selected_inferior().read_memory(address, len(into))).cast("B")
    except gdb.error:
        return False
    return True


def write(address: int, data: bytes) -> bool:
    try:
        gdb.selected_inferior().write_memory(address, data)
    except gdb.error:
        return False
    return True


def terminal_width() -> int:
    width = gdb.parameter("width")
    return width if isinstance(width, int) else 0
