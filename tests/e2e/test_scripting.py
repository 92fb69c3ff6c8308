"""The module `tensorpeek`, in each debugger's own Python."""

import ast
import json

import numpy as np
import pytest
from harness import packages, programs
from harness.console import Console
from harness.terminal import Terminal


@pytest.fixture(scope="module")
def console(any_debugger):
    packages.apt("libeigen3-dev", version="3.4")
    program = programs.build("writes.cpp", "-isystem/usr/include/eigen3", "-pthread")
    with Console(any_debugger, program) as console:
        assert python(console.run_to("start"), "import tensorpeek") == ""
        yield console


def python(console, line):
    return console.either(f"script {line}", f"python {line}")


def value_of(console, expression):
    return ast.literal_eval(python(console, f"print(repr({expression}))"))


def array(console, expression):
    """Not every debugger's Python has NumPy, so the interface is handed to the one here."""
    python(console, f"face = tensorpeek.array({expression!r}).__array_interface__")
    interface = value_of(console, "dict(face, data=bytes(face['data']))")
    return np.asarray(type("Array", (), {"__array_interface__": interface})())


def test_run_gives_the_record(console):
    assert value_of(console, "tensorpeek.run('stats x')") == json.loads(
        console.tensor("stats x --json")
    )


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("x[::-2]", np.float32([6, 4, 2])),
        ("x --shape 2,3 --strides 1,2", np.float32([[1, 3, 5], [2, 4, 6]])),
        ("x[1]", np.array(2, np.float32)),
        ("x[:0]", np.float32([])),
        ("P", 2.5 * np.eye(2)),
        ("halves --shape 2 --dtype bf16", np.float32([1, -2])),
    ],
)
def test_arrays(console, expression, expected):
    np.testing.assert_array_equal(array(console, expression), expected, strict=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("run('stats missing')", "missing"),
        ("run('')", "not a tensor command"),
        ("array('x --shape 1000000000,1000000 --strides 0,0')", "cannot allocate"),
    ],
)
def test_errors_raise(console, call, message):
    reply = python(console, f"tensorpeek.{call}")
    assert "tensorpeek.Error" in reply and message in reply


@pytest.mark.only("lldb")
def test_lldb_names_tensor_print_once(any_debugger, console):
    program = console.program
    with Terminal(any_debugger, program, [f"b {program.location('start')}", "run"]) as terminal:
        terminal.type("p P.sum()\np P.mean()\np/x 255\n")
        shown = terminal.read_to("0x000000ff")
        assert "'tensor print P.sum()'" in shown and "'tensor print P.mean()'" not in shown


def test_another_frame(console):
    console("b spoil")
    console("continue")
    caller = "lldb.frame.get_parent_frame()" if console.is_lldb else "gdb.selected_frame().older()"
    assert value_of(console, f"tensorpeek.array('P', {caller}).shape") == (2, 2)
    assert "spoil" in console.either("frame info", "frame")
