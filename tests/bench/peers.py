"""What people do without tensorpeek, and what reading alone costs."""

import contextlib
import ctypes
import re
import sysconfig

from harness import debuggers
from harness.console import Console

from . import median_of, python_in

NUMPY = "GDB and NumPy"
READING = "reading alone"


@contextlib.contextmanager
def gdb_with_numpy(program, **environment):
    """Its Python has `np`, and `read(address, bytes, dtype)`."""
    with Console(debuggers.find("gdb"), program, plugin=False) as console:
        console.run_to("main", **environment)
        setup = f"""
import sys; sys.path.append({sysconfig.get_path("purelib")!r}); import numpy as np
def read(address, size, dtype):
    return np.frombuffer(gdb.selected_inferior().read_memory(address, size), dtype)
"""
        assert python_in(console, setup) == ""
        yield console


def reading_time(console, pointer, size):
    """process_vm_readv on one core, into a block that stays in the cache."""
    pid = int(re.search(r"\d+$", console("p pid"))[0])
    address = int(re.search(r"0x\w+", console(f"p {pointer}"))[0], 16)
    block = ctypes.create_string_buffer(256 << 10)
    vector, libc = ctypes.c_size_t * 2, ctypes.CDLL(None)

    def read():
        for start in range(address, address + size, len(block)):
            local, remote = vector(ctypes.addressof(block), len(block)), vector(start, len(block))
            assert libc.process_vm_readv(pid, local, 1, remote, 1, 0) == len(block)

    return median_of(read, 9)
