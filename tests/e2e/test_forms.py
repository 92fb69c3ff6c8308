"""Which form appears where. That rests on undocumented behaviour, so it runs on each version."""

import re

import pytest
from harness import PROCESSOR, libtorch
from harness.console import Console

LINE = "float32[2, 3] [[0.5, -1.25, 3], [4.1, nan, 6]]"
FULL = "float32[2, 3] cpu\n[[ 0.5000, -1.2500,  3.0000],\n [ 4.1000,     nan,  6.0000]]"
NAMED = ["x", "reference", "pointer", "*pointer", "layer.weight", "batch[0]", "global_tensor"]


@pytest.fixture(scope="module")
def console(any_debugger):
    with Console(any_debugger, libtorch.build("torch_frames.cpp")) as console:
        yield console.run_to("main")


def assert_one_line(output, count=1):
    assert output.count(LINE) == count and " cpu\n" not in output, output


def test_full_when_asked_for_by_name(console):
    for name in NAMED:
        if name == "batch[0]" and not console.is_lldb:  # only some builds of GDB know containers
            name = "batch._M_impl._M_start[0]"
        assert FULL in console(f"p {name}"), name
    for name in NAMED[:-1] if console.is_lldb else []:
        assert FULL in console(f"v {name}"), name
    assert FULL in console.either("target variable global_tensor", "p $")
    assert FULL in console.either("expression -- x", "print -pretty -- x")


def test_one_line_when_nested_or_listed(console):
    console("p x")
    assert_one_line(console("p layer"))
    assert_one_line(console.either("v layer", "output layer\necho \\n"))
    assert_one_line(console.either("v batch", "p *batch._M_impl._M_start@2"))
    console("p x")
    listing = console.either("frame variable", "info locals")
    assert f"x = {LINE}\n" in listing and " cpu\n" not in listing


def test_an_option_changes_the_next_print(console):
    console.tensor("set linewidth 20")
    console.tensor("set precision 1")
    assert console.p("x") == "float32[2, 3] cpu\n[[ 0.5, -1.2,  3.0],\n [ 4.1,  nan,  6.0]]"
    assert "[[0.5, -1.2, 3]" in console("p layer")
    console.tensor("reset")
    assert_one_line(console("p layer"))


def test_the_raw_value_is_still_there(console):
    raw = console.either("v --raw x", "p -raw-values -- x")
    assert "impl_" in raw and "float32" not in raw
    assert "target_" in console.either("v x.impl_", "p x.impl_")


def test_a_library_can_be_switched_off(console):
    console.either(
        "type category disable tensorpeek-libtorch",
        "disable pretty-printer global tensorpeek;libtorch",
    )
    assert "impl_" in console("p x")
    assert console.tensor("print x") == FULL
    console.either(
        "type category enable tensorpeek-libtorch",
        "enable pretty-printer global tensorpeek;libtorch",
    )
    assert console.p("x") == FULL


def test_loading_twice_is_harmless(console):
    assert console(console.debugger.load_command) == ""
    assert console.p("x") == FULL


def test_one_line_in_backtraces_and_returned_values(console):
    console.continue_to("callee")
    assert FULL in console("p argument")
    assert_one_line(console("bt"))
    returned = console("finish")
    assert " cpu\n" not in returned
    # On Arm, no register says where an object has been returned.
    if not console.is_lldb and PROCESSOR == "x86_64":
        assert "float32[2, 3] [[1, -2.5, 6], [8.2, nan, 12]]" in returned


def test_a_variable_from_the_last_turn_of_a_loop_is_not_shown(console):
    console.continue_to("loop")("continue")
    assert re.search(r"= 1$|\) 1$", console("p turn"))
    assert console.p("again") == "<not constructed yet>"
    console("next")
    assert console.tensor("print again") == "again: not constructed yet"
    console("next")
    assert console.p("again").startswith("float32[2, 3] cpu\n[[ 1.5000,")
