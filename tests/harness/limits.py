"""What a debugger has taken of the machine, and caps on that."""

import re
import resource
from pathlib import Path


def memory(pid, field="VmRSS"):
    """In bytes: `VmRSS` is resident, `VmHWM` the peak of that, and `VmSize` the address space."""
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024


def cap_memory(pid):
    """Leaves room for the stacks and arenas of a few more threads, and not for a garbage size."""
    most = memory(pid, "VmSize") + (512 << 20)
    resource.prlimit(pid, resource.RLIMIT_AS, (most, most))
