"""Where a value is, and its bytes as GDB has them, with no call into the program."""

from __future__ import annotations

import contextlib
import struct

import gdb

REFERENCE_CODES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
_FLOAT_FORMATS = {2: "e", 4: "f", 8: "d"}


def address_of(value: gdb.Value) -> int | None:
    # Asked for the address of an array that has none, GDB would call malloc.
    type_ = value.type.strip_typedefs()
    if type_.code == gdb.TYPE_CODE_ARRAY and type_.sizeof:
        return address_of(value[type_.range()[0]])
    return None if value.address is None else int(value.address)


def is_outdated(value: gdb.Value) -> bool:
    """Whether GDB's copy of a struct, as in the history or a watchpoint, is no longer the memory's."""
    try:
        return (
            not value.is_lazy and value.address is not None and value != value.address.dereference()
        )
    except gdb.error:  # as when part of it is optimized out
        return False


def _members(type_: gdb.Type) -> list[tuple[gdb.Field, int]]:
    """Each with its offset."""
    return [
        (field, position // 8)
        for field in type_.fields()
        if (position := getattr(field, "bitpos", None)) is not None
        and not field.bitsize
        and not _is_empty(field)
    ]


def has_synthetic_pointer(value: gdb.Value) -> bool:
    """Whether it points to what the optimiser has removed. GDB gives 0 for such a pointer."""
    type_ = value.type.strip_typedefs()
    if type_.code == gdb.TYPE_CODE_STRUCT:
        return any(has_synthetic_pointer(value[field]) for field, _ in _members(type_))
    if type_.code in REFERENCE_CODES:  # GDB aborts on following or printing such a member
        return not any(bytes_of(value))
    return (
        type_.code == gdb.TYPE_CODE_PTR
        and not int(value)
        and "synthetic" in value.format_string(raw=True)
    )


def _is_empty(field: gdb.Field) -> bool:
    """An empty base class has a size, but shares its place with a member."""
    return (
        field.is_base_class and field.type is not None and all(map(_is_empty, field.type.fields()))
    )


def bytes_of(value: gdb.Value) -> bytes:
    # From GDB 15 there is this, which fails if so much as the padding is optimised out.
    with contextlib.suppress(AttributeError, gdb.error):
        return bytes(value.bytes)
    # Casting it to bytes could make GDB copy it into the program, so it is taken apart.
    value.fetch_lazy()
    type_ = value.type.strip_typedefs()
    if type_.code == gdb.TYPE_CODE_ARRAY:
        first, last = type_.range()
        return b"".join(bytes_of(value[i]) for i in range(first, last + 1))
    if type_.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        whole = bytearray(type_.sizeof)
        for field, offset in _members(type_):
            part = bytes_of(value[field])
            whole[offset : offset + len(part)] = part
        return bytes(whole)
    if (
        type_.code == gdb.TYPE_CODE_FLT
        and type_.sizeof in _FLOAT_FORMATS
        and type_.name != "__bf16"
    ):
        return struct.pack(_FLOAT_FORMATS[type_.sizeof], float(value))
    if type_.code in (gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_COMPLEX, *REFERENCE_CODES):
        raise gdb.error("it is not in memory, and GDB before 15 cannot give all of its bytes")
    return (int(value) % (1 << 8 * type_.sizeof)).to_bytes(type_.sizeof, "little")
