"""Rust's vectors and slices, and Fortran's derived types, against what the programs print."""

import re

import pytest
from harness import BUILD, PROCESSOR, packages, programs
from harness.console import Console
from harness.text import assert_same_values


def build(name, compiler):
    source = programs.SOURCES / name
    path = BUILD / "programs" / re.sub(r"\W", "_", f"{compiler} {name}")
    with packages.locked(path):
        if not path.exists() or path.stat().st_mtime < source.stat().st_mtime:
            packages.run(compiler, "-g", source, "-o", path)
    return programs.Program(path, source)


def assert_agrees(console, count):
    """Each line of the program's output has an operand, its type and its elements."""
    lines = packages.run(console.program.path).splitlines()
    assert len(lines) == count
    for operand, header, elements in (line.split(maxsplit=2) for line in lines):
        text = console.tensor(f"print {operand} --precision full")
        assert text.startswith(f"{header.replace(',', ', ')} cpu"), (operand, text)
        assert_same_values(text, re.findall(r"[^\s\[\],]+", elements))


def rustc(version):
    if version == "debian":
        packages.apt("rustc")
        return "/usr/bin/rustc"
    specs = [f"{name}={version}" for name in ["rust", f"rust-std-{PROCESSOR}-unknown-linux-gnu"]]
    return packages.conda(*specs, "--no-deps") / "bin/rustc"


@pytest.mark.parametrize(
    "version", [pytest.param("1.90", id="conda"), pytest.param("debian", marks=pytest.mark.matrix)]
)
def test_rust(debugger, version):
    program = build("slices.rs", rustc(version))
    with Console(debugger, program) as console:
        console.run_to("main")
        assert_agrees(console, 9)
        assert console.tensor("print empty").startswith("float64[0] cpu")
        assert console.tensor("print borrowed[2]").endswith("\n3.5")
        for operand in ["optional", "shapes", "shapes.Line", "samples"]:
            assert console.tensor(f"print {operand}").startswith(f"{operand}: ")


@pytest.mark.only("gdb")
def test_fortran(any_debugger):
    packages.apt("gfortran")
    with Console(any_debugger, build("derived_types.f90", "gfortran")) as console:
        console.run_to("main")
        assert_agrees(console, 9)
        assert console.tensor("print bodies%id").startswith("int32[2] cpu bounds=(-1:0)\n")
        for operand in ["bodies", "bodies%history"]:
            assert console.tensor(f"print {operand}").startswith(f"{operand}: expected")
