"""The debuggers that are tested, and where each comes from."""

import functools
import os
import platform
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from . import BUILD, packages

LLDB_PLUGIN = BUILD / "lib/tensorpeek/libtensorpeek.so"
GDB_PLUGIN = BUILD / "share/tensorpeek/tensorpeek_gdb.py"

INSTALLED = ["lldb", "gdb"]
OLDEST_AND_NEWEST = ["lldb-14", "lldb-22", "gdb-12.1", "gdb-18.1"]
BETWEEN = [
    "lldb-15", "lldb-16", "lldb-18.1.8", "lldb-20.1.8", "lldb-21.1.8",
    "gdb-14.2", "gdb-15.1", "gdb-16.3", "gdb-17.2", "cuda-gdb-13.1",
]  # fmt: skip


@dataclass(frozen=True)
class Debugger:
    name: str
    path: Path
    variables: dict = field(default_factory=dict)

    @property
    def is_lldb(self):
        return self.name.startswith("lldb")

    @property
    def environment(self):
        """Nothing of the user's, so that the output is exact."""
        inherited = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
        return {
            "PATH": os.defpath,
            "HOME": "/nonexistent",
            "LC_ALL": "C.UTF-8",
            **inherited,
            **self.variables,
        }

    @functools.cached_property
    def version(self):
        """The major version; for cuda-gdb, that of the GDB in it."""
        if self.is_lldb:
            text = packages.run(self.path, "--version", env=self.environment).partition("version ")[
                2
            ]
        else:
            text = packages.run(
                self.path, "-nx", "-batch", "-ex", "output $_gdb_major", env=self.environment
            )
        return int(text.splitlines()[0 if self.is_lldb else -1].partition(".")[0])

    @property
    def load_command(self):
        return f"plugin load {LLDB_PLUGIN}" if self.is_lldb else f"source {GDB_PLUGIN}"


def _debian_lldb(name, major):
    root = packages.unpacked_debs(
        *(
            f"{package}{major}"
            for package in ["lldb-", "liblldb-", "python3-lldb-", "libllvm", "libclang-cpp"]
        )
    )
    llvm = root / f"usr/lib/llvm-{major}"
    modules = next(llvm.glob("lib/python3*/*/lldb/__init__.py")).parents[1]
    if not any(link.exists() for link in modules.glob("lldb/_lldb*.so")):  # Debian's 14 dangles
        (modules / "lldb/_lldb.so").symlink_to(next(root.glob("usr/lib/*-gnu/liblldb-*.so.1")))
    variables = {
        "LD_LIBRARY_PATH": f"{llvm}/lib:{root}/usr/lib/{platform.machine()}-linux-gnu",
        "LLDB_DEBUGSERVER_PATH": f"{llvm}/bin/lldb-server",
        "PYTHONPATH": str(modules),
    }
    return Debugger(name, llvm / "bin/lldb", variables)


@functools.cache
def find(name):
    """`lldb` is the installed one (or $LLDB), `lldb-14` Debian's, and `lldb-21.1.8` conda-forge's."""
    program, _, version = name.rpartition("-")
    if not version[0].isdigit():
        command = os.environ.get(name.upper().replace("-", "_"), name)
        assert shutil.which(command), f"{command} is not installed"
        return Debugger(name, Path(shutil.which(command)).resolve())
    if version.isdigit():
        return _debian_lldb(name, version)
    binaries = packages.conda(f"{program}={version}") / "bin"
    return Debugger(name, binaries / program, {"PATH": f"{binaries}:{os.defpath}"})
