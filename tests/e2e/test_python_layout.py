"""The offsets in plugin/runtime/cpython/layout.h, against each version's own headers."""

import pytest
from harness import ROOT, packages, programs, python


@pytest.mark.parametrize("version", python.VERSIONS)
def test_offsets(version, tmp_path):
    headers = python.conda(version) / f"include/python{version}"
    packages.run(
        "gcc", f"-I{headers}", programs.SOURCES / "cpython_layout.c", "-o", tmp_path / "measure"
    )
    assertions = packages.run(tmp_path / "measure")
    assert assertions.count("static_assert") >= 24
    source = f"""#include "plugin/runtime/cpython/layout.h"
        constexpr auto layout = *tensorpeek::python_layout({version.replace(".", ", ")});
        {assertions}"""
    packages.run("g++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}", "-xc++", "-", input=source)
