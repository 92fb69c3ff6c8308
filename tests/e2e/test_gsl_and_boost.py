"""GSL and boost::multi_array, each against its own element access."""

import pytest
from harness import packages, programs
from harness.console import Console
from harness.element_oracle import assert_agrees, builds, stopped
from harness.programs import CLANG, GCC

BOTH = builds([(GCC,), (CLANG,)], [])
GSL = ["-lgsl", "-lgslcblas"]


@pytest.mark.parametrize("build", BOTH)
def test_gsl(debugger, build):
    packages.apt("libgsl-dev")
    with stopped(debugger, programs.build("gsl_zoo.cpp", *GSL, compiler=build[0])) as console:
        assert_agrees(console, 13)
        assert console.tensor("print m[1]") == "float64[4] cpu\n[2.0000, 2.5000, 3.0000, 3.5000]"
        assert "memory that has been freed" in console.tensor("print freed")
        assert "memory that has been freed" in console.tensor("print dangling")


def test_gsl_in_c(debugger):
    packages.apt("libgsl-dev")
    program = programs.build("gsl_vector.c", *GSL, "-std=c17", compiler="gcc")
    with Console(debugger, program) as console:
        console.run_to("main")
        assert console.p("v") == "float64[4] cpu\n[0., 0., 3., 0.]"
        assert console.p("even") == "float64[2] cpu\n[0., 3.]"


@pytest.mark.parametrize("build", BOTH)
def test_multi_array(debugger, build):
    packages.apt("libboost-dev")
    with stopped(debugger, programs.build("multi_array_zoo.cpp", compiler=build[0])) as console:
        assert_agrees(console, 10)
        assert "Boost" in console.tensor("print shifted.size()")
        assert console.tensor("print shifted.num_elements()").endswith("\n6")
        assert console.p("shifted").startswith("int32[3, 2] cpu bounds=(-1:1,5:6)\n")
        assert console.tensor("print words").startswith("words: expected elements that are numbers")
        assert " cpu" not in console("p words")
