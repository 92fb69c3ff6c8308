"""Arrays that NumPy lays out in the memory of a real program, tests/programs/arena.cpp."""

import contextlib
import re

import numpy as np

from . import cores, programs
from .console import Console

ADDRESS = 0x200000000000
PAGE = 4096


class Arena:
    def __init__(self):
        self._bytes = bytearray()

    def add(self, base, view=lambda array: array, dtype=None):
        """Stores `base`. Gives `view(base)`, and the operand and flags that name it."""
        base = np.array(base, order="C")
        array = view(base)
        self._bytes += bytes(-len(self._bytes) % 16)
        address = ADDRESS + len(self._bytes) + array.ctypes.data - base.ctypes.data
        self._bytes += base.tobytes()
        strides = [stride // array.itemsize for stride in array.strides]
        return (
            array,
            f"{address:#x} --shape {list(array.shape)} --strides {strides} --dtype {dtype or array.dtype}",
        )

    def _write(self, directory):
        self._bytes += bytes(-len(self._bytes) % PAGE)
        self.end = ADDRESS + len(self._bytes)
        (directory / "arena").write_bytes(self._bytes)
        return directory / "arena"

    @contextlib.contextmanager
    def live(self, debugger, directory):
        with QuietConsole(debugger, programs.build("arena.cpp")) as console:
            yield console.run_to("main", self._write(directory))

    @contextlib.contextmanager
    def core(self, debugger, directory):
        program = programs.build("arena.cpp")
        core = cores.dump(program, directory, str(self._write(directory)), "abort")
        with QuietConsole(debugger, program) as console:
            yield console.open_core(core).select_frame("main")


class QuietConsole(Console):
    """Leaves out reports of progress, which depend on how busy the machine is."""

    def reply(self, timeout):
        return re.sub(r"tensorpeek: \d+% done.*\n?", "", super().reply(timeout))


def fields(text):
    """The `name: value` lines."""
    return dict(line.split(": ", 1) for line in text.splitlines() if ": " in line)
