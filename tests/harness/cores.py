"""Core files."""

import resource
import subprocess
from pathlib import Path

from . import debuggers
from .console import Console


def dump(program, directory, *arguments, **environment):
    """Runs a program that aborts. Where the kernel sends its dumps elsewhere, GDB writes one."""
    if Path("/proc/sys/kernel/core_pattern").read_text().strip() == "core":
        most = resource.getrlimit(resource.RLIMIT_CORE)[1]
        subprocess.run(
            [program.path, *arguments], cwd=directory, env=environment, capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (most, most)),
        )  # fmt: skip
    if not any(directory.glob("core*")):
        with Console(debuggers.find("gdb"), program, plugin=False) as console:
            for name, value in environment.items():
                console(f"set environment {name}={value}")
            console(f"run {' '.join(arguments)} >/dev/null 2>&1")
            console(f"gcore {directory}/core")
    return next(directory.glob("core*"))
