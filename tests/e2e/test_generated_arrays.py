"""Arrays of generated programs, against what the programs themselves print."""

import pytest
from harness import generated, packages, programs
from harness.console import Console
from harness.programs import CLANG, GCC
from harness.text import values_of

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.matrix) for seed in range(1, 6))]
# Clang leaves out the place of some arrays of variable length.
UNKNOWN_BOUNDS = (
    "optimized out",
    "does not know the length of this array",
    "does not know the size of a row",
)


def check(debugger, source, cases, *compile_command):
    program = programs.Program(source.with_suffix(""), source)
    packages.run(*compile_command, "-g", "-w", source, "-o", program.path)
    printed = packages.run(program.path).splitlines()
    with Console(debugger, program) as console:
        console.run_to("main")
        for case, line in zip(cases, printed, strict=True):
            text = console.tensor(f"print {case.operand} --precision full --linewidth 1000")
            if case.is_variable and any(reason in text for reason in UNKNOWN_BOUNDS):
                continue
            if debugger.is_lldb and "could be either" in text:  # The padding is not all zeros.
                text = console.tensor(f"print {case.operand} --precision full --dtype float80")
            if case.dtype is None:
                assert (
                    text.endswith("does not decode") or "expected elements that are numbers" in text
                ), (case, text)
            else:
                assert text.startswith(f"{case.dtype}{case.shape} cpu"), (case, text)
                assert values_of(text) == [float(word) for word in line.split()], (case, text)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("compiler", [GCC, CLANG])
def test_c_and_cpp(debugger, compiler, language, seed, tmp_path):
    text, cases = generated.c_program(seed, language == "c++")
    source = tmp_path / f"arrays.{language.replace('+', 'p')}"
    source.write_text(text)
    check(debugger, source, cases, compiler, "-x", language)


@pytest.mark.only("gdb")
@pytest.mark.parametrize("seed", SEEDS)
def test_fortran(any_debugger, seed, tmp_path):
    packages.apt("gfortran")
    text, cases = generated.fortran_program(seed)
    (tmp_path / "arrays.f90").write_text(text)
    check(any_debugger, tmp_path / "arrays.f90", cases, "gfortran", "-ffree-line-length-none")


@pytest.mark.only("gdb")
def test_fortran_arguments_and_bounds(any_debugger, tmp_path):
    packages.apt("gfortran")
    source = programs.SOURCES / "arguments.f90"
    packages.run("gfortran", "-g", source, "-o", tmp_path / "arguments")
    with Console(any_debugger, programs.Program(tmp_path / "arguments", source)) as console:
        console.run_to("main")
        assert console.tensor("print row") == "float64[3] cpu bounds=(1:3)\n[21., 22., 23.]"
        assert (
            console.tensor("print shifted[0]")
            == "float64[3] cpu whole_bounds=(-1:0,0:2)\n[11., 12., 13.]"
        )
        for name in ["unsized", "unallocated"]:
            assert (
                "the array is empty or not allocated, or GDB does not know its bounds"
                in console.tensor(f"print {name}")
            )
        assert console.tensor("print mask") == "int32[3] cpu bounds=(1:3)\n[0, 1, 1]"
        assert console.tensor("print reversed[1:]").endswith("[12., 11.]")
        assert "GDB misplaces a section" in console.tensor("print reversed(2:3)")

        console("p row\nb malloc")
        assert "not in the program's memory" in console.tensor("print constant")
        assert "malloc" not in console("bt")
        console("delete")
        console.tensor(f"break {console.program.location('loop')} row <0")
        assert "row: 1 of 3 elements is < 0" in console("continue")
        assert "not in the program's memory" in console.tensor("print $1")
        assert console.p("turn") == "4"
