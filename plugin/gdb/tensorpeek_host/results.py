"""Represents a tensor that the core has computed, which has no type or address in the program.

It is a reference to a struct, at an address that no program could use. GDB takes a reference's
methods and operators from xmethods without reading it, and refuses to compare a struct with a
number. The struct is GDB's own `siginfo`, so that no function of the program accepts it.
"""

from __future__ import annotations

import functools

import gdb

_TAG = 0x7E51 << 48


@functools.lru_cache
def carrier() -> gdb.Type:
    type_ = gdb.parse_and_eval("$_siginfo").type
    if not is_carrier(type_):
        raise gdb.GdbError("with no process, GDB can hold only a number: use 'tensor print'")
    return type_


def is_carrier(type_: gdb.Type) -> bool:
    return type_.name == "siginfo"


def to_value(result: gdb.Value | int) -> gdb.Value:
    """The core gives a number as a value, and a tensor as its id."""
    if isinstance(result, gdb.Value):
        return result
    return gdb.Value(_TAG | result).cast(carrier().pointer()).dereference().reference_value()


def id_of(struct: gdb.Value) -> int | None:
    address = int(struct.address or 0) if is_carrier(struct.type) else 0
    return address ^ _TAG if address >> 48 == _TAG >> 48 else None
