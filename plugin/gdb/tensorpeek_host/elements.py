"""Represents an element as a value that GDB can assign to, and that our printer can recognise.

One of C's numbers is its place in the program's memory. GDB would write a float with all its digits
and a byte as a character, so those are made `volatile`, which tells them from the program's own
values at that address.

Any other is held in a convenience variable, for MI. GDB asks for a printer as soon as it has assigned
to that, and the element is written then. GDB's own 16-bit floats will not do, as one drops the sign.
"""

from __future__ import annotations

import contextlib

import gdb

from . import core, mi

_in_memory: dict[tuple[str, int], int] = {}  # nodes by type and address
_in_variables: dict[str, tuple[int, gdb.Value]] = {}  # nodes and their values, by name
_names: dict[mi.Location, str] = {}  # GDB never frees a variable, so each is used again.


def _forget(_event: object) -> None:
    _in_memory.clear()
    _in_variables.clear()


gdb.events.stop.connect(_forget)


def in_memory(node: int, address: int, c_type: str) -> gdb.Value | None:
    """Returns None if GDB has no such type."""
    with contextlib.suppress(gdb.error):
        type_ = gdb.lookup_type(c_type)
        if type_.code == gdb.TYPE_CODE_FLT or type_.sizeof == 1:
            type_ = type_.volatile()
            _in_memory[str(type_), address] = node
        return gdb.Value(address).cast(type_.pointer()).dereference()
    return None


def in_variable(node: int, row: gdb.Value, location: mi.Location) -> gdb.Value:
    name = _names.setdefault(location, f"_tensorpeek_element_{len(_names)}")
    _in_variables[name] = node, row
    gdb.set_convenience_variable(name, row)
    return gdb.parse_and_eval(f"${name}")


def assign(node: int, number: gdb.Value) -> None:
    is_real = number.type.strip_typedefs().code == gdb.TYPE_CODE_FLT
    core.set_element(node, float(number) if is_real else float(int(number)))


def node_of(number: gdb.Value) -> int | None:
    """Raises a gdb.GdbError if the number has been assigned to an element that cannot take it."""
    if _in_memory and "volatile" in (type_name := str(number.type)):
        return _in_memory.get((type_name, int(number.address or 0)))
    if _in_variables and number.address is None:
        for name, (node, row) in _in_variables.items():
            held = gdb.convenience_variable(name)
            if held is not None and held.type == number.type:
                gdb.set_convenience_variable(name, row)
                assign(node, held)
                return node
    return None
