"""Core files."""

import resource
import struct
import subprocess
from pathlib import Path

from . import debuggers
from .console import Console


def dump(program, directory, *arguments, **environment):
    """Runs a program that aborts. Where the kernel sends its dumps elsewhere, GDB writes one."""
    if Path("/proc/sys/kernel/core_pattern").read_text().strip() == "core":
        most = resource.getrlimit(resource.RLIMIT_CORE)[1]
        subprocess.run(
            [*program.command, *arguments], cwd=directory, env=environment, capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (most, most)),
        )  # fmt: skip
    if not any(directory.glob("core*")):
        with Console(debuggers.find("gdb"), program, plugin=False) as console:
            for name, value in environment.items():
                console(f"set environment {name}={value}")
            console(f"run {' '.join(arguments)} >/dev/null 2>&1")
            console(f"gcore {directory}/core")
    return next(directory.glob("core*"))


def cut(core, address, only_there=False):
    """A copy that ends at `address`, as when the disk filled.

    It is laid out as the kernel does, since GDB writes the notes last. With `only_there`, that
    segment is moved to the end first, as where the kernel sorts the segments by size.
    """
    whole = core.read_bytes()
    table, count = struct.unpack_from("<Q", whole, 32)[0], struct.unpack_from("<H", whole, 56)[0]
    entry = struct.Struct("<II6Q")  # type, flags, offset, address, _, size in the file, ...
    segments = [list(entry.unpack_from(whole, table + i * entry.size)) for i in range(count)]
    broken = next(s for s in segments if s[0] == 1 and 0 <= address - s[3] < s[5])

    copy = bytearray(whole[: table + count * entry.size])
    copy[40:48], copy[60:64] = bytes(8), bytes(4)  # no sections
    for segment in sorted(segments, key=lambda s: (only_there and s is broken, s[3])):
        contents, segment[2] = whole[segment[2] : segment[2] + segment[5]], len(copy)
        copy += contents + bytes(-(len(copy) + len(contents)) % 4096)
    copy[table : table + count * entry.size] = b"".join(entry.pack(*s) for s in segments)
    path = core.with_name(f"cut-{address:x}-{only_there}")
    path.write_bytes(copy[: broken[2] + address - broken[3]])
    return path
