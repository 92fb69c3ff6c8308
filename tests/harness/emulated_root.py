"""Debian for 64-bit Arm, in a directory. It is the cross compiler's root, and the emulator's."""

import functools
import hashlib
import os
import re
import tempfile
from pathlib import Path

import pytest

from . import debuggers, packages

TRIPLE = "aarch64-linux-gnu"
_PACKAGES = """
    linux-image-arm64 busybox-static dash gdb lldb-{llvm} liblldb-{llvm}-dev python3-dev
    libeigen3-dev libexpected-dev libfmt-dev libpng-dev libtomlplusplus-dev nlohmann-json3-dev
    zlib1g-dev libgmock-dev librapidcheck-dev libdlpack-dev libopencv-core-dev libtorch-dev libasan8
"""


def llvm_version():
    return debuggers.find("lldb").version


def _download(names, state):
    """apt has lists of its own here, so the system learns of no other architecture."""
    for directory in ["lists/partial", "archives/partial"]:
        (state / directory).mkdir(parents=True)
    (state / "status").touch()
    settings = [
        "APT::Architecture=arm64", "APT::Architectures=arm64", f"Dir::Cache={state}",
        f"Dir::State={state}", f"Dir::State::status={state}/status",
    ]  # fmt: skip
    options = [word for setting in settings for word in ["-o", setting]]
    packages.run("apt-get", *options, "update")
    if not re.search(r"Candidate: \d", packages.run("apt-cache", *options, "policy", names[0])):
        pytest.skip("the emulated machine is made from Debian's arm64 packages")
    packages.run("apt-get", *options, "install", "-dy", "--no-install-recommends", *names)
    return sorted(state.glob("archives/*.deb"))


def _unpack(debs, root):
    """The packages' scripts would need an emulator. What matters of them is done here."""
    for name in ["bin", "sbin", "lib"]:
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")
    extract = 'dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink -C "$1"'
    for deb in debs:
        packages.run("bash", "-o", "pipefail", "-c", extract, deb, root)
    libraries = root / "usr/lib" / TRIPLE
    for alternative in [*libraries.glob("blas/*.so.3"), *libraries.glob("lapack/*.so.3")]:
        (libraries / alternative.name).symlink_to(alternative.relative_to(libraries))
    # The cross compiler would follow an absolute link out of the root.
    for link in [path for path in (root / "usr").rglob("*") if path.is_symlink()]:
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(f"{root}{target}", link.parent))


@functools.cache
def installed():
    packages.apt(f"g++-{TRIPLE}")
    names = _PACKAGES.format(llvm=llvm_version()).split()

    def install(root):
        with tempfile.TemporaryDirectory() as state:
            _unpack(_download(names, Path(state)), root)

    key = hashlib.sha256(repr(names).encode()).hexdigest()[:8]
    return packages.installed("apt", ["arm64", key], install)
