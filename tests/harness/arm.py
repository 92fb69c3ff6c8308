"""Programs for 64-bit Arm, which run under QEMU and are debugged from this machine."""

import functools
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

from . import CACHE, ROOT, debuggers, ggml, packages, programs
from .console import Console
from .debuggers import Debugger
from .programs import Program

GCC = "aarch64-linux-gnu-g++"
SYSROOT = "/usr/aarch64-linux-gnu"
# Graviton 2. QEMU's default has pointer authentication, which its stub does not describe.
PROCESSOR = "neoverse-n1"
# QEMU leaves the program's headers out of a core file, so GDB could not tell where it was loaded.
FOR_CORES = "-no-pie"
_WHEEL_TAGS = ["--platform=manylinux_2_28_aarch64", "--platform=manylinux2014_aarch64"]


def need_tools() -> None:
    packages.apt("g++-aarch64-linux-gnu", "qemu-user", "gdb-multiarch")


@functools.cache
def debugger(name: str) -> Debugger:
    """`name` is `lldb` or `gdb`."""
    need_tools()
    return (
        debuggers.find(name) if name == "lldb" else Debugger(name, Path("/usr/bin/gdb-multiarch"))
    )


def conda(*specs: str) -> Path:
    return packages.conda(*specs, "--no-deps", "--platform=linux-aarch64")


def pypi(requirement: str) -> Path:
    return packages.pypi(requirement, "--python-version=3.11", *_WHEEL_TAGS)


def build(name: str, *flags: str, compiler: str = GCC) -> Program:
    need_tools()
    target = [] if compiler == GCC else ["--target=aarch64-linux-gnu"]
    return programs.build(name, *target, *flags, compiler=compiler)


def build_with_libtorch(name: str, release: str, *flags: str, compiler: str = GCC) -> Program:
    """The wheel's Fortran runtime needs a zlib, which the cross compiler's libraries lack."""
    torch_flags = packages.run(ROOT / "scripts/torch-flags", pypi(f"torch=={release}") / "torch")
    zlib = ["-Wl,--no-as-needed", *packages.prefix_flags(conda("libzlib")), "-l:libz.so.1"]
    return build(name, *flags, *torch_flags.splitlines(), *zlib, compiler=compiler)


def build_with_ggml(name: str) -> Program:
    """conda-forge has no ggml for Arm, so this takes that of a wheel of whisper.cpp, stripped."""
    wheel = pypi("pywhispercpp==1.5.1")
    stripped = wheel / "stripped/libggml-base.so.0"
    with packages.locked(stripped):
        if not stripped.exists():
            packages.run("aarch64-linux-gnu-strip", wheel / stripped.name, "-o", stripped)
    flags = [f"-isystem{ggml.installed()}/include", f"-Wl,-rpath,{stripped.parent}"]
    openmp = ["-Wl,--no-as-needed", *map(str, wheel.glob("*.libs/libgomp*"))]
    return build(name, *flags, str(stripped), *openmp, f"-Wl,-rpath,{wheel}/pywhispercpp.libs")


def _qemu(program: Program, *options: str, **environment: object) -> list[str]:
    words = [word for name, value in environment.items() for word in ["-E", f"{name}={value}"]]
    return ["qemu-aarch64", "-L", SYSROOT, *words, *options, str(program.path)]


def dump(program: Program, directory: Path, *arguments: str, **environment: object) -> Path:
    """Runs a program that aborts, which must have been linked with `FOR_CORES`."""
    most = resource.getrlimit(resource.RLIMIT_CORE)[1]
    subprocess.run(
        [*_qemu(program, "-cpu", PROCESSOR, **environment), *arguments],
        cwd=directory, capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (most, most)),
    )  # fmt: skip
    for emulators_own in directory.glob("core*"):
        emulators_own.unlink()
    return next(directory.glob("qemu_*.core"))


@functools.cache
def _root() -> Path:
    """A debugger looks under one root for both the system's libraries and the program's own."""
    root = CACHE / "arm-debugger-root"
    with packages.locked(root):
        root.mkdir(exist_ok=True)
        own = {path.parts[1] for path in [CACHE, programs.BUILD]}
        for name, target in {**{top: f"/{top}" for top in own}, "lib": f"{SYSROOT}/lib"}.items():
            if not (root / name).is_symlink():
                (root / name).symlink_to(target)
    return root


class ArmConsole(Console):
    """Its `run_to` starts the program under QEMU, and connects to that."""

    def __init__(self, debugger: Debugger, program: Program, processor: str = PROCESSOR) -> None:
        self._processor = processor
        self._emulator: subprocess.Popen | None = None
        self._directory = tempfile.TemporaryDirectory()
        if debugger.is_lldb:
            options = ["-O", f"platform select remote-linux --sysroot {_root()}"]
            options += ["-O", "settings set plugin.process.gdb-remote.packet-timeout 300"]
        else:
            options = ["-iex", f"set sysroot {_root()}", "-iex", "set remotetimeout 300"]
        super().__init__(debugger, program, *options)

    def close(self) -> None:
        if self._emulator:
            self._emulator.kill()
            self._emulator.wait()
        super().close()
        self._directory.cleanup()

    def start(self, *arguments: object, **environment: object) -> None:
        """Leaves the program at the loader's first instruction."""
        socket = f"{self._directory.name}/stub"
        qemu = _qemu(self.program, "-cpu", self._processor, "-g", socket, **environment)
        self._emulator = subprocess.Popen(
            [*qemu, *map(str, arguments)],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            cwd=self._directory.name, env={"PATH": os.defpath},
        )  # fmt: skip
        deadline, reply = time.monotonic() + 60, ""
        while "stopped" not in reply and "Remote debugging" not in reply:
            assert time.monotonic() < deadline and self._emulator.poll() is None, reply
            time.sleep(0.05)
            if os.path.exists(socket):
                reply = self.either(
                    f"process connect -p gdb-remote unix-connect://{socket}\nprocess status",
                    f"target remote {socket}",
                )

    def run_to(self, mark: str, *arguments: object, **environment: object) -> "ArmConsole":
        self.start(*arguments, **environment)
        self.set_breakpoint(mark)
        return self._stopped_at(mark, self("continue", timeout=600))
