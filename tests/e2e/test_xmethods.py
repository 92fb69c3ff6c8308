"""GDB's `p` with methods and operators, against what the libraries compute themselves."""

import re

import pytest
from harness import cores, libtorch, packages
from harness.console import Console
from harness.panes import Mi

pytestmark = pytest.mark.only("gdb")
ROW = "float32[3] cpu\n[3., 4., 5.]"


@pytest.fixture(scope="module")
def program():
    packages.apt("libeigen3-dev", version="3.4")
    packages.apt("libarmadillo-dev")
    return libtorch.build("methods.cpp", "-isystem/usr/include/eigen3", libtorch="debian")


@pytest.fixture(scope="module")
def stopped(any_debugger, program):
    with Console(any_debugger, program) as console:
        yield console.run_to("start")


def p(console, expression):
    """GDB takes `m(1, 2)` for a call of `operator()` only from version 16, and never on a result."""
    expression = expression.replace(")(", ").operator()(")
    if console.debugger.version < 16:
        expression = re.sub(r"\b([mrvw]|am|cube)\(", r"\1.operator()(", expression)
    return console.p(expression)


def assert_agrees(console, program):
    wrong = {}
    for line in packages.run(program.path).splitlines():
        expression, expected = line.split("\t")
        shown = p(console, f"({expression}) + 0.0")
        if shown[-1:].isalpha() or " " in shown or float(shown) != pytest.approx(float(expected)):
            wrong[expression] = shown, expected
    assert not wrong, "\n".join(map(str, wrong.items()))


def test_values_with_no_call(stopped, program):
    stopped("set may-call-functions off")
    try:
        assert_agrees(stopped, program)
    finally:
        stopped("set may-call-functions on")


def test_a_tensor_prints_in_full(stopped):
    assert stopped.p("t[1]") == ROW
    assert stopped.p("a - b") == stopped.tensor("print a - b")
    assert stopped.p('$tensor("t[1:, ::2].T")') == stopped.tensor("print t[1:, ::2].T")
    assert stopped.p('$tensor("max(abs(a - b))") + 1') == "20"


def test_elements_are_the_programs_own(stopped):
    assert p(stopped, "&m(0, 0) == m.m_storage.m_data") == "true"
    for element, old in [("v[i]", "2"), ("m(1, 2)", "6"), ("am(0, 1)", "2")]:
        assert p(stopped, f"{element} = 30") == p(stopped, element) == "30"
        p(stopped, f"{element} = {old}")


def test_a_result_is_not_computed_again_from_changed_operands(stopped):
    number = re.search(r"\$\d+", stopped("p v * 2"))[0]
    stopped("p v[0] = v[0] + 1")
    assert "no longer kept" in stopped.p(number)
    stopped("p v[0] = v[0] - 1")


def test_errors(stopped):
    for expression in ["t[2]", "v[-1]", "m(2, 0)", "m(6)", '$tensor("t[2]")']:
        assert "out of" in p(stopped, expression)
    assert stopped.p("i > 5 && v[100] > 0") == "false"
    for expression in ["t[1] > 3", "rank_of(t[1])", "t[1].defined()", "(m - r)(0, 0)"]:
        assert not stopped(f"p {expression}").startswith("$")
    assert stopped("frame").startswith("#0  main")


def test_other_methods_are_left_to_the_program(stopped):
    stopped("set may-call-functions off")
    for expression in ["z[0]", "q.norm()", "t.defined()"]:
        assert "may-call-functions" in stopped.p(expression)
    stopped("disable xmethod global tensorpeek")
    assert "may-call-functions" in stopped.p("m.rows()")
    stopped("enable xmethod global tensorpeek")
    assert stopped.p("m.rows()") == "2"
    stopped("set may-call-functions on")


def test_conditions_display_and_history(stopped, program):
    stopped("display b[0]")
    stopped("p b[0]")
    stopped(f"break {program.location('loop')} if b.sum() > 35")
    assert "b[0] = float32[3] cpu\n[4., 5., 6.]" in stopped("continue")
    assert "no longer kept" in stopped.p("$")


def test_core_file(any_debugger, program, tmp_path):
    with Console(any_debugger, program) as console:
        console.open_core(cores.dump(program, tmp_path, "abort")).select_frame("main")
        assert console.p("t[1]") == ROW
        assert_agrees(console, program)


def test_variable_objects(any_debugger, program):
    with Mi(any_debugger, program, "start") as mi:
        assert mi.watch("t.sum()").value == "15"
        assert mi.watch("t[1]").value == "float32[3] [3, 4, 5]"
