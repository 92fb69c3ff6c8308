"""Bytes that are there to be read, and are not the variable's value."""

import pytest
from harness import packages, programs
from harness.console import Console

PENDING = "<not constructed yet>"
EARLIER = "an earlier value, whose elements were not kept"


@pytest.fixture(params=[programs.GCC, programs.CLANG])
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
    assert "float32[2] cpu\n[1., 2.]" in report and "float32[2] cpu\n[99.,  2.]" in report
    console.either("watchpoint delete", "delete")
    console.continue_to("changed")
    assert console.p(first) == "float32[2] cpu\n[1., 2.]"
    assert console.p(second) == "<an earlier value, whose elements were not kept>"


def test_saved_values_whose_elements_change_in_place(start):
    console = start("changed")
    console.either("expression -- dynamic", "p dynamic")
    console.either("expression auto $handle = &dynamic", "set $handle = &dynamic")
    saved = "$0" if console.is_lldb else "$1"
    assert console.tensor(f"print {saved}[0]") == "float32[] cpu\n1."
    if not console.is_lldb:
        console("set $old = dynamic")
    console.continue_to("changed in place")
    assert console.tensor(f"print {saved}[0]") == f"{saved}[0]: {EARLIER}"
    assert console.p("$0" if console.is_lldb else "$old") == f"<{EARLIER}>"
    for operand in ["dynamic[0]", "(*$handle)[0]"]:
        assert console.tensor(f"print {operand}") == "float32[] cpu\n7."


@pytest.mark.only("gdb")
@pytest.mark.parametrize("form", ["{}", "python gdb.execute('{}')", "with print pretty -- {}"])
def test_a_history_value_that_equals_the_variable(any_debugger, form):
    program = programs.build("lifetimes.cpp", "-isystem", "/usr/include/eigen3")
    with Console(any_debugger, program) as console:
        console.run_to("changed")
        for command, reply in [
            ("p dynamic", "[1., 1., "), ("p $", "[1., 1., "), ("next", ""),
            ("p $1", EARLIER), ("p dynamic", "[7., 1., "), ("p $$2", EARLIER), ("print -pretty -- $1", EARLIER),
            ("info locals", "dynamic = float32"), ("p dynamic", "[7., 1., "),
        ]:  # fmt: skip
            assert reply in console(form.format(command)), command


def test_display_has_the_full_form(any_debugger):
    with Console(
        any_debugger, programs.build("lifetimes.cpp", "-isystem", "/usr/include/eigen3")
    ) as console:
        console.run_to("changes")("display fixed")
        assert "float32[2] cpu\n[99.,  2.]" in console("next")
        assert "fixed = float32[2] [99, 2]" in console.either("frame variable", "info locals")


def test_inside_an_optional(start):
    text = start("changes")("p held")
    assert "float32[2] [3, 4]" in text and "[0] =" not in text


def test_a_static_local_has_the_full_form(start):
    assert start("member").p("total") == "float32[2] cpu\n[5., 6.]"


def test_pieces_that_were_optimized_out_are_not_zeros(start):
    text = start("pieces", "-O2").select_frame("in_pieces").tensor("print parts")
    assert text == "float32[3] cpu\n[ 70., 180., 330.]" or "float32" not in text


def test_what_an_optimiser_keeps_of_constants(start):
    console = start("pieces", "-O2").continue_to("pieces").select_frame("with_constants")
    shown = {name: console.tensor(f"print {name}") for name in ["constant", "partial", "mapped"]}
    right = {
        "constant": "[1.5000, 2.0000, 3.0000]",
        "partial": "[7, 7, 7, 7, 7, 7, 7, 7]",
        "mapped": "[1., 0., 0., 1.]",
    }
    for name, text in shown.items():
        assert text.endswith(right[name]) or text == f"{name}: optimized out", text
    if b"clang version" in console.program.path.read_bytes():
        assert shown["constant"].endswith(right["constant"])
    assert "Exception" not in console.either("frame variable", "info locals")


def test_a_store_that_the_optimiser_has_dropped(start):
    console = start("pieces", "-O2")
    for _ in range(4):
        console("continue")
    text = console.select_frame("overwritten").p("values")
    assert text in (PENDING, "<optimized out>", "float32[4] cpu\n[0., 0., 0., 0.]")
