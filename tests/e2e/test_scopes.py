"""Lifetimes in scopes that compilers describe in unusual ways."""

import pytest
from harness import packages, programs
from harness.console import Console
from harness.programs import CLANG, GCC

SECOND = "float64[2] cpu\n[2., 2.]"


@pytest.fixture(params=[GCC, CLANG])
def start(request, any_debugger):
    packages.apt("libeigen3-dev")
    consoles = []

    def start(mark, level="-O0"):
        # LLDB cannot read a function that GCC has split, and Clang's OpenMP needs another package.
        flags = ["-fopenmp", "-fno-reorder-blocks-and-partition"] * (request.param == GCC)
        flags += ["-gdwarf-4"] * (any_debugger.name == "lldb-14")
        program = programs.build(
            "scopes.cpp", "-isystem/usr/include/eigen3", level, *flags, compiler=request.param
        )
        consoles.append(Console(any_debugger, program))
        return consoles[-1].run_to(mark)

    yield start
    for console in consoles:
        console.close()


@pytest.mark.parametrize("mark", ["lambda", "local class", "parallel", "first member", "binding"])
def test_before_and_after_the_declaration(start, mark):
    console = start(mark)
    console("continue")
    assert console.p("value").endswith("<not constructed yet>")
    assert console.tensor("print value") == "value: not constructed yet"
    assert console.continue_to(f"{mark}, later").p("value").endswith(SECOND)


@pytest.mark.parametrize(
    "function, level",
    [("braced", "-O0"), ("caught", "-O2"), ("switched", "-O2"), ("returning", "-O2")],
)
def test_no_step_shows_the_earlier_call(start, function, level):
    console = start(function, level)
    console("continue")
    shown = []
    while function in console("bt"):
        shown.append(console.tensor("print value"))
        console("nexti")
    is_constructed = function in ["braced", "returning"]
    assert len(shown) > 5
    assert {text for text in shown if " cpu" in text} == ({SECOND} if is_constructed else set())


@pytest.mark.parametrize("level", ["-Og", "-O2"])
def test_an_object_that_is_written_again(start, level):
    console = start("look", level)
    console("up")
    has_this = "this=<unavailable>" not in console("bt")  # LLDB may lose it in a caller's frame
    assert console.tensor("print value") == (
        "float64[3] cpu\n[1., 1., 1.]" if has_this else "value: optimized out"
    )
    console("continue")
    console("up")
    assert console.tensor("print value") == SECOND


def test_a_pointer_to_a_variable_of_a_function_that_has_returned(start):
    console, reason = start("main"), "it was a variable of a function that has returned"
    assert console.tensor("print *pointer").endswith(reason)
    if has_size(console):
        assert console.p("*pointer").endswith(f"{reason}>")
    else:
        assert console.p("*pointer") == "<optimized out>"


def has_size(console):
    """LLDB 20 gives no size to the Vector2d of this program, if g++ has compiled it."""
    return console.p("sizeof(*pointer)") == "16"


def test_a_pointer_moves_by_the_size_of_its_target_or_not_at_all(start):
    console = start("main")
    reply = console.tensor("info *(pointer + 100)")
    if has_size(console):
        assert f"address: {int(console.p('(long)pointer')) + 1600:#x}" in reply
    else:
        assert "the debugger does not know the size of Eigen::Matrix" in reply


@pytest.mark.only("gdb")
@pytest.mark.except_for("cuda-gdb")  # which finds no type for such a name
def test_a_static_of_another_function(start):
    console = start("main")
    assert console.p("'kept()::value'") == "<not constructed yet>"
    assert console.continue_to("look").p("'kept()::value'") == "float64[2] cpu\n[5., 5.]"
