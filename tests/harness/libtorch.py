"""The builds of libtorch that are tested."""

import importlib.util
from pathlib import Path

import pytest

from . import ROOT, packages, programs


def _debian():
    packages.apt("libtorch-dev", version=("1.13", "2."))
    return "/usr"


def _old_abi_wheel():
    needed = ["nvidia-cuda-runtime-cu12==12.1.105", "nvidia-cuda-cupti-cu12==12.1.105"]
    return packages.pypi("torch==2.1.2", *needed) / "torch"


BUILDS = {
    "debian": _debian,
    "pypi-2.1-old-abi": _old_abi_wheel,
    "conda-2.5": lambda: packages.conda("libtorch=2.5.1=cpu*"),
    "conda-2.14": lambda: packages.conda("libtorch=2.14.1=cpu*"),
    "pypi-newest": lambda: Path(importlib.util.find_spec("torch").origin).parent,
}
default = "pypi-newest"  # The quick tier changes this, since that wheel takes gigabytes.
_MARKS = {("debian", programs.CLANG): [], ("pypi-newest", programs.GCC): pytest.mark.full}
# Parameters for a fixture: each build with each compiler.
MATRIX = [
    pytest.param(
        (name, compiler),
        id=f"{name}-{compiler}",
        marks=_MARKS.get((name, compiler), pytest.mark.matrix),
    )
    for name in BUILDS
    for compiler in (programs.GCC, programs.CLANG)
]


def build(name, *flags, libtorch=None, then=(), **options):
    """`then` is the flags that must follow libtorch's own."""
    directory = BUILDS[libtorch or default]()
    torch_flags = packages.run(ROOT / "scripts/torch-flags", directory).splitlines()
    return programs.build(name, *flags, *torch_flags, *then, **options)
