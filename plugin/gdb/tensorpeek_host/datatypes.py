"""GDB's types, as the tuples that gdb_debugger.cpp reads."""

from __future__ import annotations

import re
from typing import Sequence, Tuple

import gdb

from .report import report

Axis = Tuple[int, int, int]  # lower bound, size, stride in bytes
TypeInfo = Tuple[int, str, int, gdb.Type, Sequence[Axis]]  # kind, name, size, the type, its axes

# The core's Type::Kind.
BOOLEAN, SIGNED, UNSIGNED, REAL, COMPLEX, POINTER, REFERENCE, ARRAY, STRIDED, RECORD, OTHER = range(
    11
)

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


def is_fortran_array(name: str) -> bool:
    """GDB writes the type of one as `real(kind=8) (-1:1,2)`."""
    return re.search(r" \([-\d:,*]+\)$", name) is not None


def _is_c_array(array: gdb.Type, name: str) -> bool:
    """Whether its elements are side by side, from index 0."""
    first, last = array.range()
    is_dense = array.sizeof in (0, (last + 1) * array.target().sizeof)
    return first == 0 and is_dense and not is_fortran_array(name)


def type_info(type_: gdb.Type) -> TypeInfo:
    name = name_of(type_)
    type_ = type_.strip_typedefs().unqualified()
    name = name or str(type_)
    kind = _KINDS.get(type_.code, OTHER)
    if kind == SIGNED and not type_.is_signed:
        kind = UNSIGNED
    elif kind == BOOLEAN and type_.sizeof > 1:  # Fortran's `logical`
        kind = SIGNED
    elif (kind == ARRAY and not _is_c_array(type_, name)) or (
        kind == COMPLEX and type_.target().strip_typedefs().code != gdb.TYPE_CODE_FLT
    ):
        kind = OTHER
    return kind, name, type_.sizeof, type_, ()


def fields(type_: gdb.Type) -> list[tuple[str, int, TypeInfo]]:
    # A static member has no position, and a virtual base class no fixed one.
    return [
        ("" if field.is_base_class else field.name or "", position // 8, _stored(field.type))
        for field in type_.fields()
        if (position := getattr(field, "bitpos", None)) is not None
        and position >= 0
        and field.type is not None
        and not field.bitsize
        and not field.artificial
    ]


def target(type_: gdb.Type) -> TypeInfo:
    inner = type_.target()
    # GDB has an array of arrays where Fortran has one with several axes.
    while inner.code == gdb.TYPE_CODE_ARRAY == type_.code and not _is_c_array(type_, str(type_)):
        inner = inner.target()
    return _stored(inner)


def _stored(type_: gdb.Type) -> TypeInfo:
    """For a member or an element. `scalar_storage_order` shows only in how GDB reads a number."""
    info = type_info(type_)
    is_number = info[0] in (SIGNED, UNSIGNED, REAL) and info[3].code != gdb.TYPE_CODE_BOOL
    if is_number and 1 < info[2] <= 8 and _is_big_endian(info[3]):
        return OTHER, f"big-endian {info[1]}", info[2], info[3], ()
    return info


def _is_big_endian(number: gdb.Type) -> bool:
    return bool(
        gdb.Value(b"\x40" + bytes(number.sizeof - 1), number)
        > gdb.Value(bytes(number.sizeof - 1) + b"\x40", number)
    )


def template_argument(type_: gdb.Type, index: int) -> TypeInfo | None:
    try:
        argument = type_.template_argument(index)
    except RuntimeError:
        return None
    return type_info(argument) if isinstance(argument, gdb.Type) else None


def is_union(type_: gdb.Type) -> bool:
    return type_.code == gdb.TYPE_CODE_UNION


def definition(type_: gdb.Type) -> str:
    # Not every type has a name that GDB can parse.
    gdb.set_convenience_variable("_tensorpeek", gdb.Value(0).cast(type_.pointer()))
    try:
        return report("ptype/rt $_tensorpeek")
    finally:
        gdb.set_convenience_variable("_tensorpeek", None)
