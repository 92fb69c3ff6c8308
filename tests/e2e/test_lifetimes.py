"""Bytes that are there to be read, and are not the variable's value."""

import pytest
from harness import packages, programs
from harness.console import Console

PENDING = "<not constructed yet>"


@pytest.fixture(params=[programs.GCC, pytest.param(programs.CLANG, marks=pytest.mark.matrix)])
def start(request, debugger):
    packages.apt("libeigen3-dev")
    consoles = []

    def start(mark, *flags):
        program = programs.build(
            "lifetimes.cpp", "-isystem", "/usr/include/eigen3", *flags, compiler=request.param
        )
        consoles.append(Console(debugger, program))
        return consoles[-1].run_to(mark)

    yield start
    for console in consoles:
        console.close()


def test_what_the_last_turn_of_a_loop_left(start):
    console = start("constructed")
    assert console.p("wrapped") == "float32[2] cpu\n[0., 2.]"
    console.continue_to("wrapped")
    for name in ["wrapped", "shadowed", "reference", "several[1]"]:
        assert console.p(name) == PENDING, name
    assert console.tensor("print ::shadowed") == "float32[2] cpu\n[8., 9.]"
    assert console.continue_to("callee").select_frame("main").p("wrapped") == PENDING
    console.continue_to("constructed")
    assert console.p("several[1]") == "float32[2] cpu\n[1., 2.]"
    assert console.p("reference") == "float32[2] cpu\n[8., 9.]"


def test_history_values_and_watchpoints(start):
    console = start("changes")
    for name in ["fixed", "dynamic"]:
        console.either(f"expression -- {name}", f"p {name}")
    first, second = ("$0", "$1") if console.is_lldb else ("$1", "$2")
    console.either("watchpoint set variable fixed", "watch fixed")
    report = console("continue") + console.either("watchpoint list -v", "echo")
    assert "float32[2] [1, 2]" in report and "float32[2] [99, 2]" in report
    console.either("watchpoint delete", "delete")
    console.continue_to("changed")
    assert console.p(first) == "float32[2] cpu\n[1., 2.]"
    assert console.p(second) == "<an earlier value, whose elements were not kept>"


def test_inside_an_optional(start):
    text = start("changes")("p held")
    assert "float32[2] [3, 4]" in text and "[0] =" not in text


def test_a_static_local_has_the_full_form(start):
    assert start("member").p("total") == "float32[2] cpu\n[5., 6.]"


def test_pieces_that_were_optimized_out_are_not_zeros(start):
    text = start("pieces", "-O2").select_frame("in_pieces").tensor("print parts")
    assert text == "float32[3] cpu\n[ 70., 180., 330.]" or "float32" not in text
