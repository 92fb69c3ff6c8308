"""What cuda-gdb adds to GDB."""

from __future__ import annotations

from typing import Any

import gdb

_cuda: Any = getattr(gdb, "cuda", None)


def is_cuda_gdb() -> bool:
    return _cuda is not None


def has_devices() -> bool:
    return bool(_cuda.devices())


def is_in_kernel() -> bool:
    return is_cuda_gdb() and has_devices() and _cuda.get_focus_physical() is not None


def has_unfinished_kernel() -> bool:
    return "No CUDA kernels" not in gdb.execute("info cuda kernels", to_string=True)


def read_device(address: int, into: memoryview) -> bool:
    try:
        into[:] = memoryview(_cuda.read_global_memory(address, len(into))).cast("B")
    except RuntimeError:
        return False
    return True
