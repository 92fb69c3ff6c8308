"""An emulated Arm machine, against whose debuggers the ordinary tests can run.

A debugger needs a whole machine, because QEMU has no ptrace for a single program. The machine has
no network. It sees the checkout, the build, the cache and one scratch directory at the paths that
they have here, so the tests and the compilers stay on this side, where they are quick.
"""

import contextlib
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from . import BUILD, CACHE, ROOT, emulated_link, emulated_root, packages, programs

ARM_BUILD = BUILD / "arm"
# This has pointer authentication, BTI and SVE, each in the form that is quickest to emulate.
_PROCESSOR = "max,pauth-impdef=on,sve-max-vq=1,sme=off"
_MODULES = ["virtio_mmio", "virtio_console", "9pnet_virtio", "9p"]

_INIT = """#!/busybox sh
set -e
/busybox mkdir /busy /proc /sys /tmp /debian /usr /etc
/busybox mount -t proc proc /proc
/busybox --install -s /busy
PATH=/busy
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts
mount -t devpts devpts /dev/pts
ln -s /proc/self/fd/0 /dev/stdin
for module in /modules/*; do insmod $module; done
ifconfig lo up
{mounts}
for name in usr etc; do mount --bind /debian/$name /$name; done
ln -s usr/bin usr/lib /
ulimit -c unlimited
export PYTHONPYCACHEPREFIX=/tmp/bytecode
exec /usr/bin/python3 -S {link} serve /dev/vport*
"""


def cross_build(*targets):
    toolchain = ROOT / "cmake/toolchains/aarch64-linux.cmake"
    options = ["--toolchain", toolchain, f"-DCMAKE_SYSROOT={emulated_root.installed()}"]
    with packages.locked(ARM_BUILD):
        packages.run("cmake", "-S", ROOT, "-B", ARM_BUILD, "--preset", "dev", *options)
        packages.run("cmake", "--build", ARM_BUILD, "--target", *targets)
    return ARM_BUILD


def _modules_in_order(root):
    files = {path.name.partition(".")[0]: path for path in root.glob("usr/lib/modules/**/*.ko*")}

    def with_needs(name):
        needs = packages.run("/sbin/modinfo", "--field=depends", files[name])
        return [path for need in re.findall(r"\w+", needs) for path in with_needs(need)] + [
            files[name]
        ]

    return dict.fromkeys(path for name in _MODULES if name in files for path in with_needs(name))


def _initial_disk(root, mounts, directory):
    disk = directory / "disk"
    (disk / "modules").mkdir(parents=True)
    shutil.copy(root / "usr/bin/busybox", disk)
    for number, module in enumerate(_modules_in_order(root)):
        shutil.copy(module, disk / f"modules/{number:02}-{module.name}")
    link = shlex.quote(emulated_link.__file__)
    (disk / "init").write_text(_INIT.format(mounts="\n".join(mounts), link=link))
    (disk / "init").chmod(0o755)
    packages.run("sh", "-c", "find . | cpio -o -H newc -O ../disk.cpio", cwd=disk)
    return directory / "disk.cpio"


def _emulator_command(root, scratch, directory):
    shares = {Path("/debian"): root} | {
        path: path for path in sorted([ROOT, BUILD, CACHE, scratch])
    }
    options, mounts = [], []
    for number, (inside, outside) in enumerate(shares.items()):
        # No file changes once it has been read, except in the scratch directory.
        access, cache = ("off", "mmap") if outside == scratch else ("on", "loose")
        options += [
            "-fsdev", f"local,id=s{number},path={outside},readonly={access},"
                      "security_model=none,multidevs=remap",
            "-device", f"virtio-9p-device,fsdev=s{number},mount_tag=s{number}",
        ]  # fmt: skip
        path = shlex.quote(str(inside))
        mounts += [
            f"mkdir -p {path}",
            f"mount -t 9p -o msize=512000,cache={cache} s{number} {path}",
        ]
    return [
        "qemu-system-aarch64", "-machine", "virt", "-cpu", _PROCESSOR, "-m", "4G",
        "-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
        "-kernel", next(root.glob("boot/vmlinuz-*")), "-initrd", _initial_disk(root, mounts, directory),
        "-append", "console=ttyAMA0 quiet panic=-1 mitigations=off cryptomgr.notests init_on_alloc=0",
        "-serial", f"file:{directory}/console",
        "-chardev", "stdio,id=link,signal=off",
        "-device", "virtio-serial-device", "-device", "virtserialport,chardev=link", *options,
    ]  # fmt: skip


def _script(name, *command):
    """Programs are cached by their compiler's path, so that is the same at every boot."""
    path = ARM_BUILD / "emulated" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
    path.chmod(0o755)
    return str(path)


def _environment(root, scratch, socket_path):
    inside = [sys.executable, "-IS", emulated_link.__file__, "run", socket_path]
    triple, llvm = emulated_root.TRIPLE, emulated_root.llvm_version()
    # Newer distributions build everything with branch protection.
    flags = [f"--sysroot={root}", "-mbranch-protection=standard"]
    clang = [programs.CLANG, f"--target={triple}", "--gcc-toolchain=/usr"]
    _script("lldb-dap", *inside, f"/usr/lib/llvm-{llvm}/bin/lldb-dap")  # It is sought beside LLDB.
    return os.environ | {
        "TMPDIR": str(scratch),
        "TENSORPEEK_BUILD": str(ARM_BUILD),
        "TENSORPEEK_EMULATOR": _script("run", *inside),
        "GDB": _script("gdb", *inside, "/usr/bin/gdb"),
        "LLDB": _script("lldb", *inside, f"/usr/bin/lldb-{llvm}"),
        "GCC": _script("g++", f"{triple}-g++", *flags),
        "CLANG": _script("clang++", *clang, *flags),
    }


@contextlib.contextmanager
def booted(scratch):
    """Gives the environment in which the harness builds for the machine, and debugs in it."""
    packages.apt("qemu-system-arm", "cpio", "kmod")
    root = emulated_root.installed()
    ARM_BUILD.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        command = _emulator_command(root, scratch, directory)
        emulator = stack.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        stack.callback(emulator.kill)
        machine = emulated_link.Channel(emulator.stdout.fileno(), emulator.stdin.fileno())
        assert next(iter(machine), None), (directory / "console").read_text()
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(f"{directory}/socket")
        listener.listen()
        emulated_link.in_background(emulated_link.route, listener, machine)
        yield _environment(root, scratch, directory / "socket")
