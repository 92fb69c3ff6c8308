"""What cuda-gdb adds to GDB."""

from __future__ import annotations

import contextlib
from typing import Any

import gdb

from .contents import bytes_of
from .report import report

_cuda: Any = getattr(gdb, "cuda", None)


def is_cuda_gdb() -> bool:
    return _cuda is not None


def has_devices() -> bool:
    return bool(_cuda.devices())


def is_in_kernel() -> bool:
    return is_cuda_gdb() and has_devices() and _cuda.get_focus_physical() is not None


def has_unfinished_kernel() -> bool:
    return "No CUDA kernels" not in report("info cuda kernels")


def read_device(address: int, into: memoryview) -> bool:
    with contextlib.suppress(RuntimeError):
        into[:] = memoryview(_cuda.read_global_memory(address, len(into))).cast("B")
        return True
    with contextlib.suppress(RuntimeError):
        if is_in_kernel():  # where a pointer can also be to shared or local memory
            into[:] = bytes_of(gdb.parse_and_eval(f"*(char *) {address:#x} @ {len(into)}"))
            return any(into)  # this read falls back on the host, where a device address is zeros
    return False
