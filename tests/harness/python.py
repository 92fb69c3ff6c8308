"""Python processes, stopped in an extension module."""

import sys
import sysconfig
from pathlib import Path

from . import element_oracle, packages, programs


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
