"""The bytes of a value that has no address in the program's memory."""

import struct

import gdb

_FLOAT_FORMATS = {2: "e", 4: "f", 8: "d"}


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
