"""The functions that the core calls. plugin/core/debugger.h and type.h say what each must do."""

from __future__ import annotations

import contextlib
import functools
import os
import re

import gdb

from .breakpoints import add_breakpoint
from .calls import UNWIND_ON_SIGNAL, call
from .cuda import has_devices, has_unfinished_kernel, is_cuda_gdb, is_in_kernel, read_device
from .datatypes import TypeInfo, definition, fields, is_union, target, template_argument, type_info
from .frames import selected_frame
from .inventory import writable_regions
from .regions import is_lost, region_at
from .report import decoded, report, setting
from .saved import names_a_copy
from .terminal import announce, has_terminal
from .timeline import process
from .values import ValueInfo, check_section, value_info

__all__ = [
    "call", "fields", "has_devices", "has_unfinished_kernel", "is_cuda_gdb", "is_in_kernel",
    "process", "read_device", "region_at", "target", "template_argument",
    "add_breakpoint", "announce", "selected_frame", "has_terminal", "writable_regions",
    "definition", "is_union",
]  # fmt: skip


def evaluate(expression: str, may_call: int) -> ValueInfo | tuple[str, bool] | None:
    """The value, or an error and whether a call did not return, or None if a call is not allowed."""
    # Each `set` takes time and is reported to an IDE, and a name alone calls nothing.
    is_name = re.fullmatch(r"[\w$:]+", expression)
    forbid = not may_call and not is_name and gdb.parameter("may-call-functions")
    if forbid:
        gdb.execute("set may-call-functions off")
    try:
        is_saved = "$" in expression and names_a_copy(expression, gdb.history_count())
        check_section(expression)
        # Otherwise a call that crashes would leave the program stopped inside it.
        with setting(UNWIND_ON_SIGNAL, "on") if may_call else contextlib.nullcontext():
            return value_info(gdb.parse_and_eval(expression), is_saved)
    except gdb.error as error:
        refused = not may_call and "may-call-functions" in str(error)
        return (
            None
            if refused
            else (
                str(error).rstrip("."),
                "function called from GDB" in str(error).replace("\n", " ")
                or "std::terminate" in str(error),
            )
        )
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


def _library_at(address: int) -> str:
    return decoded(lambda: gdb.selected_inferior().progspace.solib_name(address) or "")


def find_symbol(name: str, library: str) -> list[int]:
    def listed_by(text: str, pattern: str) -> list[int]:
        addresses = (int(word, 16) for word in re.findall(pattern, text, re.M))
        return [address for address in addresses if _is_named(_library_at(address), library)]

    # A command that fails gives the prompt back, even in a breakpoint's condition. This does not.
    try:
        gdb.parse_and_eval(f"&'{name}'" if " " in name else f"&{name}")
    except gdb.error as error:
        if "No symbol" in str(error):
            return []
    first = report(f"info address {name}")
    # That is quick, but may be another library's function of the same name.
    return listed_by(first, r"at (?:address )?(0x\w+)") or listed_by(
        first and report(f"info functions ^{name}$"), r"^(0x\w+)"
    )


def symbol_at(address: int) -> tuple[str, str]:
    found = re.match(r"(.*?)(?: \+ \d+)? in section ", report(f"info symbol {address:#x}"))
    return found[1] if found else "", os.path.basename(_library_at(address))


@functools.lru_cache(maxsize=16)
def _has_library(progspace: gdb.Progspace, library: str) -> bool:
    def name_of(objfile: gdb.Objfile) -> str:
        return decoded(lambda: objfile.username or "")

    return any(_is_named(name_of(objfile), library) for objfile in progspace.objfiles())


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
