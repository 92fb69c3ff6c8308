"""tensorpeek for scripts, in the Python of either debugger.

>>> import numpy, tensorpeek
>>> tensorpeek.run("stats x")["nan"]
1
>>> numpy.asarray(tensorpeek.array("x[0]"))
array([ 0.5 , -1.25,  3.  ], dtype=float32)
"""

from __future__ import annotations

import ast
import json
import sys
from typing import Any, Callable

__all__ = ["Array", "Error", "array", "run"]


class _Host:
    """What the debugger provides. The last argument of each function is a frame, or None."""

    run: Callable[[str, str, Any], str]
    npy_of: Callable[[str, Any], bytearray]


_host = _Host()


def connect(run: Callable[[str, str, Any], str], npy_of: Callable[[str, Any], bytearray]) -> None:
    """A host calls this when it loads, and `import tensorpeek` then gives this module."""
    _host.run, _host.npy_of = run, npy_of
    sys.modules["tensorpeek"] = sys.modules[__name__]


class Error(Exception):
    """A command has failed. The message is the one that the prompt would show."""

    __module__ = "tensorpeek"


class Array:
    """A row-major copy of a tensor, which `numpy.asarray` takes without copying it again.

    `shape` is a tuple, `typestr` is NumPy's code for the dtype, and `data` holds the bytes.
    """

    def __init__(self, npy: bytearray) -> None:
        start = npy.index(b"\n", 10) + 1
        header = ast.literal_eval(npy[10:start].decode())
        self.shape: tuple[int, ...] = header["shape"]
        self.typestr: str = header["descr"]
        self.data = memoryview(npy)[start:]

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return {"version": 3, "shape": self.shape, "typestr": self.typestr, "data": self.data}

    def __repr__(self) -> str:
        return f"tensorpeek.Array(shape={self.shape}, typestr={self.typestr!r})"


def _checked(line: str) -> str:
    if "\0" in line:
        raise Error("expected text with no NUL character")
    return line.strip()


def run(line: str, frame: Any = None) -> dict[str, Any]:
    """Runs `tensor LINE` in the frame, or in the selected one, and returns what `--json` gives."""
    command, *rest = _checked(line).split(maxsplit=1) or [""]
    record: dict[str, Any] = json.loads(_host.run(command, " ".join(["--json", *rest]), frame))
    return record


def array(expression: str, frame: Any = None) -> Array:
    """Copies a tensor. The expression may have flags, as in `data --shape 2,3`."""
    return Array(_host.npy_of(_checked(expression), frame))
