"""Python interpreters, and processes that are stopped in an extension module."""

import sys
import sysconfig
from pathlib import Path

import pytest

from . import element_oracle, packages, programs

VERSIONS = [
    "3.10",
    *(pytest.param(version, marks=pytest.mark.matrix) for version in ["3.11", "3.12", "3.13"]),
    "3.14",
]


def conda(version):
    """Returns the prefix of conda-forge's interpreter, with NumPy."""
    return packages.conda(f"python={version}", "numpy")


def stopped_in(debugger, module, script, flags, compiler, site):
    """Builds tests/programs/MODULE.cpp, and runs the script that calls it with `site`'s packages."""
    includes = [
        sysconfig.get_path("include"),
        packages.pypi("pybind11==3.1.0") / "pybind11/include",
    ]
    flags = ["-shared", "-fPIC", *(f"-isystem{path}" for path in includes), *flags]
    built = programs.build(f"{module}.cpp", *flags, compiler=compiler, output=f"{module}.so")
    return element_oracle.stopped(
        debugger,
        programs.Program(Path(sys.executable), built.source),
        *("-B", programs.SOURCES / script),
        PYTHONPATH=f"{built.path.parent}:{site}",
    )
