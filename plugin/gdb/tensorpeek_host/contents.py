"""Where a value is, and its bytes as GDB has them, with no call into the program."""

from __future__ import annotations

import struct

import gdb

REFERENCE_CODES = (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF)
_FLOAT_FORMATS = {2: "e", 4: "f", 8: "d"}


def address_of(value: gdb.Value) -> int | None:
    # Asked for the address of an array that has none, GDB would call malloc.
    if value.type.strip_typedefs().code == gdb.TYPE_CODE_ARRAY:
        return address_of(value[0])
    return None if value.address is None else int(value.address)


def is_outdated(value: gdb.Value) -> bool:
    """Whether GDB's copy of a struct, as in the history or a watchpoint, is no longer the memory's."""
    try:
        return (
            not value.is_lazy and value.address is not None and value != value.address.dereference()
        )
    except gdb.error:  # as when part of it is optimized out
        return False


def _is_empty(field: gdb.Field) -> bool:
    """An empty base class has a size, but shares its place with a member."""
    return (
        field.is_base_class and field.type is not None and all(map(_is_empty, field.type.fields()))
    )


def bytes_of(value: gdb.Value) -> bytes:
    if hasattr(value, "bytes"):  # from GDB 15
        return bytes(value.bytes)
    # Casting it to bytes could make GDB copy it into the program, so it is taken apart.
    value.fetch_lazy()
    type_ = value.type.strip_typedefs()
    if type_.code == gdb.TYPE_CODE_ARRAY:
        first, last = type_.range()
        return b"".join(bytes_of(value[i]) for i in range(first, last + 1))
    if type_.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION):
        whole = bytearray(type_.sizeof)
        for field in type_.fields():
            position = getattr(field, "bitpos", None)
            if position is not None and not field.bitsize and not _is_empty(field):
                part = bytes_of(value[field])
                whole[position // 8 : position // 8 + len(part)] = part
        return bytes(whole)
    if (
        type_.code == gdb.TYPE_CODE_FLT
        and type_.sizeof in _FLOAT_FORMATS
        and type_.name != "__bf16"
    ):
        return struct.pack(_FLOAT_FORMATS[type_.sizeof], float(value))
    if type_.code in (gdb.TYPE_CODE_FLT, gdb.TYPE_CODE_COMPLEX, gdb.TYPE_CODE_REF):
        raise gdb.error(f"this GDB cannot give the bytes of a {type_} that is not in memory")
    return (int(value) % (1 << 8 * type_.sizeof)).to_bytes(type_.sizeof, "little")
