"""GDB's types and values, as the tuples that gdb_debugger.cpp reads."""

from __future__ import annotations

from typing import Optional, Tuple

import gdb

from . import cuda, lifetime, regions
from .contents import REFERENCE_CODES, address_of, bytes_of, is_outdated

TypeInfo = Tuple[int, str, int, gdb.Type]  # kind, name, size, the type itself
ValueInfo = Tuple[TypeInfo, int, Optional[bytes], int]  # type, address, bytes if held, life

# The core's Type::Kind and Value::Life.
BOOLEAN, SIGNED, UNSIGNED, REAL, COMPLEX, POINTER, REFERENCE, ARRAY, RECORD, OTHER = range(10)
ALIVE, OPTIMIZED_OUT, NOT_CONSTRUCTED, OUTDATED = range(4)

_KINDS = {
    gdb.TYPE_CODE_BOOL: BOOLEAN,
    gdb.TYPE_CODE_INT: SIGNED,
    gdb.TYPE_CODE_CHAR: SIGNED,
    gdb.TYPE_CODE_ENUM: SIGNED,
    gdb.TYPE_CODE_FLT: REAL,
    gdb.TYPE_CODE_COMPLEX: COMPLEX,
    gdb.TYPE_CODE_PTR: POINTER,
    gdb.TYPE_CODE_REF: REFERENCE,
    gdb.TYPE_CODE_RVALUE_REF: REFERENCE,
    gdb.TYPE_CODE_ARRAY: ARRAY,
    gdb.TYPE_CODE_STRUCT: RECORD,
    gdb.TYPE_CODE_UNION: RECORD,
}


def name_of(type_: gdb.Type) -> str | None:
    """C's `typedef struct {...} Name` has only the name of its typedef."""
    alias = None
    while type_.code == gdb.TYPE_CODE_TYPEDEF:
        alias, type_ = type_.name, type_.target()
    return type_.name or (alias if type_.code == gdb.TYPE_CODE_STRUCT else None)


def type_info(type_: gdb.Type) -> TypeInfo:
    name = name_of(type_)
    type_ = type_.strip_typedefs().unqualified()
    kind = _KINDS.get(type_.code, OTHER)
    if kind == SIGNED and not type_.is_signed:
        kind = UNSIGNED
    return kind, name or str(type_), type_.sizeof, type_


def fields(type_: gdb.Type) -> list[tuple[str, int, TypeInfo]]:
    # A static member has no position, and a virtual base class no fixed one.
    return [
        ("" if field.is_base_class else field.name or "", position // 8, type_info(field.type))
        for field in type_.fields()
        if (position := getattr(field, "bitpos", None)) is not None
        and position >= 0
        and field.type is not None
        and not field.bitsize
        and not field.artificial
    ]


def target(type_: gdb.Type) -> TypeInfo:
    return type_info(type_.target())


def template_argument(type_: gdb.Type, index: int) -> TypeInfo | None:
    try:
        argument = type_.template_argument(index)
    except RuntimeError:
        return None
    return type_info(argument) if isinstance(argument, gdb.Type) else None


def value_info(value: gdb.Value) -> ValueInfo:
    type_ = value.type.strip_typedefs()
    info = type_info(type_.target() if type_.code in REFERENCE_CODES else value.type)
    kind = info[0]
    try:
        if type_.code in REFERENCE_CODES:
            value = value.referenced_value()
        # In a kernel, an address may be an offset into shared or local memory.
        address = None if cuda.is_in_kernel() else address_of(value)
        life = (
            NOT_CONSTRUCTED
            if address and lifetime.is_unconstructed(address, type_.code in REFERENCE_CODES)
            else ALIVE
        )
        if kind in (BOOLEAN, SIGNED, UNSIGNED, POINTER):
            if address and regions.is_lost(address, info[2]):
                return info, address, None, life  # for the core to report
            return info, 0, (int(value) % 2**64).to_bytes(8, "little"), life
        if address is None:
            return info, 0, bytes_of(value) if kind in (ARRAY, RECORD) else b"", life
        if kind == RECORD and life == ALIVE and is_outdated(value):
            return info, 0, bytes_of(value), OUTDATED
        return info, address, None, life
    except gdb.MemoryError:
        return info, 0, b"", ALIVE  # the core reports that there is nothing to read
    except gdb.error:
        if value.is_optimized_out:
            return info, 0, None, OPTIMIZED_OUT
        raise
