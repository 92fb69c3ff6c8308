"""GDB's values, as the tuples that gdb_debugger.cpp reads."""

from __future__ import annotations

import re
from typing import Optional, Tuple

import gdb

from . import cuda, regions
from .contents import REFERENCE_CODES, address_of, bytes_of, has_synthetic_pointer, is_outdated
from .datatypes import (
    ARRAY,
    BOOLEAN,
    OTHER,
    POINTER,
    RECORD,
    SIGNED,
    STRIDED,
    UNSIGNED,
    Axis,
    TypeInfo,
    is_fortran_array,
    type_info,
)  # fmt: skip
from .report import language

ValueInfo = Tuple[TypeInfo, int, Optional[bytes], int, int]  # the fields of the core's Value

# The core's Value::Origin.
PROGRAM, OPTIMIZED_OUT, SAVED = range(3)


def _strided_array(array: gdb.Value, info: TypeInfo, is_saved: bool) -> ValueInfo:
    """GDB does not give an array's strides, but it does give the addresses of its elements."""
    if not array.type.sizeof:
        raise gdb.error("the array is empty or not allocated, or GDB does not know its bounds")
    if is_saved or address_of(array) is None:
        raise gdb.error("the array is a constant or a copy, not in the program's memory: use 'p'")
    first = int(array.address or 0)
    axes: list[Axis] = []
    while array.type.strip_typedefs().code == gdb.TYPE_CODE_ARRAY:
        low, high = array.type.strip_typedefs().range()
        stride = int(array[min(low + 1, high)].address or 0) - int(array[low].address or 0)
        axes.append((low, high - low + 1, stride))
        first -= min(stride, 0) * (high - low)  # GDB's address is that of the lowest element
        array = array[low]
    _, name, size, type_, _ = info
    return (
        (STRIDED, name, size, type_, axes[:: -1 if is_fortran_array(name) else 1]),
        first,
        None,
        PROGRAM,
        0,
    )


def check_section(expression: str) -> None:
    """GDB takes a Fortran section from the wrong end of an array that has a negative stride."""
    section = re.fullmatch(r"(.*[\w)]) *\((?:[^()]|\([^()]*\))*\)", expression)
    if section is None or language() != "fortran":
        return
    whole = gdb.parse_and_eval(section[1])
    is_array = whole.type.strip_typedefs().code == gdb.TYPE_CODE_ARRAY
    if is_array and any(stride < 0 for _, _, stride in value_info(whole)[0][4]):
        raise gdb.error("GDB misplaces a section of a reversed array: use a subscript in brackets")


def value_info(value: gdb.Value, is_saved: bool = False) -> ValueInfo:
    type_ = value.type.strip_typedefs()
    is_reference = type_.code in REFERENCE_CODES
    info = type_info(type_.target() if is_reference else value.type)
    kind = info[0]
    slot = 0
    try:
        if is_reference:
            # GDB's `&` of a reference is a pointer that lies where the reference does.
            slot = 0 if value.address is None else int(value.address.address or 0)
            value = value.referenced_value()
            info = type_info(value.type) if kind in (ARRAY, OTHER) else info
        if kind == OTHER and info[3].code == gdb.TYPE_CODE_ARRAY:
            return _strided_array(value, info, is_saved)
        # In a kernel, an address may be an offset into shared or local memory.
        address = None if cuda.is_in_kernel() else address_of(value)
        if address is None and has_synthetic_pointer(value):
            return info, 0, None, OPTIMIZED_OUT, 0
        if kind in (BOOLEAN, SIGNED, UNSIGNED, POINTER):
            if address and regions.is_lost(address, info[2]):
                return info, address, None, PROGRAM, slot  # for the core to report
            return (
                info,
                0,
                (int(value) % 2**64).to_bytes(8, "little"),
                PROGRAM,
                slot or address or 0,
            )
        if kind not in (ARRAY, RECORD):
            return (
                (info, 0, b"", PROGRAM, slot)
                if address is None
                else (info, address, None, PROGRAM, slot)
            )
        if not is_reference and (is_saved or (kind == RECORD and is_outdated(value))):
            return info, 0, bytes_of(value), SAVED, 0
        if address is None:
            return info, 0, bytes_of(value), PROGRAM, slot
        return info, address, None, PROGRAM, slot
    except gdb.MemoryError:
        return info, 0, b"", PROGRAM, slot  # the core reports that there is nothing to read
    except gdb.error:
        if value.is_optimized_out:
            return info, 0, None, OPTIMIZED_OUT, 0
        raise
