"""A PyTorch model in Python, stopped inside operators that have no debug information."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import models, packages, programs
from harness.arena import QuietConsole

ATAN2 = "_ZN2at4_ops5atan24callERKNS_6TensorES4_"


def start(console, *arguments, site=()):
    """Runs a script to its SIGTRAP. LLDB would not find the virtual environment by itself."""
    if console.program.path == Path(sys.executable):
        path = ":".join([*(entry for entry in sys.path if entry.endswith("-packages")), *site])
        console.either(f"env PYTHONPATH={path}", f"set environment PYTHONPATH={path}")
    assert "SIGTRAP" in console(f"run {console.program.source} {' '.join(arguments)}", timeout=600)


def go_to(console, symbol):
    console.either("breakpoint delete -f", "delete")
    console.break_on_entry(symbol)
    assert "reakpoint" in console("continue")


def values(console, expression):
    """Rounds to float32, as the shortest digits of one are not those of the same double."""
    text = console.tensor(f"print --json {expression}")
    assert text.startswith("{"), text
    return np.float32(json.loads(text)["values"]).tolist()


def rows(console, line):
    return json.loads(console.tensor(f"{line} --json"))["tensors"]


@pytest.fixture(
    scope="module", params=["debian-1.13", pytest.param("pypi-newest", marks=pytest.mark.matrix)]
)
def stopped(debugger, request, tmp_path_factory):
    is_debian = request.param == "debian-1.13"
    if is_debian:
        packages.apt("python3-torch", version="1.13")
    interpreter = Path("/usr/bin/python3" if is_debian else sys.executable)
    directory = tmp_path_factory.mktemp("model")
    program = programs.Program(interpreter, programs.SOURCES / "python_model.py")
    with QuietConsole(debugger, program) as console:
        start(console, str(directory))
        go_to(console, ATAN2)
        yield console, directory, is_debian


def test_values(stopped):
    console, directory, _ = stopped
    expected = json.loads((directory / "expected.json").read_text())
    assert {text: values(console, text) for text in expected} == expected
    assert values(console, 'model["blocks.0.c_fc.weight"]') == expected["self.c_fc.weight"]
    assert values(console, "arg0") == expected["local"]
    assert console.tensor("print normed.weight").endswith(
        "ParametrizedLinear.weight is a property, which tensorpeek does not run"
    )


def test_a_module_is_a_collection(stopped):
    console, directory, _ = stopped
    assert console.tensor(f"diff model, {directory}/state.pt") == "matching: 16 of 16 tensors"
    table = json.loads(console.tensor("stats model --json"))["rows"]
    assert [row["name"] for row in table if row["inf"]] == ["blocks.1.c_fc.weight"]


def test_list(stopped):
    console, _, _ = stopped
    assert [row.get("name") or row["scope"] for row in rows(console, "list")][:9] == [
        "arg0", "arg1", "frame0: forward in python_model.py", "self.mask", "self.c_fc.weight",
        "self.c_fc.bias", "self.scale", "hidden_states", "local",
    ]  # fmt: skip


def test_names_and_counts_of_all_tensors(stopped):
    console, _, _ = stopped
    named = {row["name"]: row["address"] for row in rows(console, "list --all") if row["name"]}
    assert named.keys() >= {
        "local", "model.tail[0].weight", "model.tail[0].weight.grad", "model.extra[1]",
        'model.heads["a b"].bias', "model.named.first.weight", "model.blocks[1].scale",
        'optimizer.state[model.tail[1].bias]["momentum_buffer"]',
    }  # fmt: skip
    for name, address in named.items():
        assert console.tensor(f"print {name}") == console.tensor(
            f"print {address} --as c10::TensorImpl"
        )
    assert [
        (row["name"], row["nan"], row["inf"]) for row in rows(console, "list --all --nonfinite")
    ] == [
        ("model.blocks[1].c_fc.weight", 0, 3),
        ("model.blocks[0].c_fc.bias.grad", 2, 0),
    ]


def test_arguments(stopped):
    """This test and the next move the program on, and so come last."""
    console, _, is_debian = stopped
    optional = "RKN3c108optionalIS2_EES9_" if is_debian else "RKSt8optionalIS2_ES8_"
    a, b, c, ones = [1, 2], [3, 4], [5, 6], [[1, 1]] * 6
    calls = {
        # This returns a reference, so its first argument is in the first register.
        "8addcmul_4callERNS_6TensorERKS2_S5_RKN3c106ScalarE": {"arg0": a, "arg1": b, "arg2": c},
        "3cat4callERKN3c108IListRefINS_6TensorEEEl": {"arg0[0]": c, "arg0[1]": a},
        f"12clamp_Tensor4callERKNS_6TensorE{optional}": {
            "arg0": b, "arg1": "nullopt", "arg2": c,
        },
        # The last of these is on the stack.
        f"8gru_cell4callERKNS_6TensorES4_S4_S4_{optional}": {
            "arg0": [a], "arg1": [b], "arg2": ones, "arg3": ones, "arg4": "nullopt",
            "arg5": [0, 1, 2, 3, 4, 5],
        },
    }  # fmt: skip
    for symbol, expected in calls.items():
        go_to(console, f"_ZN2at4_ops{symbol}")
        assert {
            row["name"]: row.get("remark") or values(console, row["name"])
            for row in rows(console, "list")
            if row.get("name", "").startswith("arg")
        } == expected


def test_a_condition_on_python_variables(stopped):
    console, _, _ = stopped
    console.either("breakpoint delete -f", "delete")
    assert "reakpoint" in console.tensor("break at::_ops::erfinv::call steps[i] > 6")
    assert "reakpoint" in console("continue")
    assert values(console, "i") == 2
    assert values(console, "arg0") == [7, 8]


@pytest.mark.matrix
def test_a_model_of_transformers(debugger, tmp_path):
    program = programs.Program(Path(sys.executable), programs.SOURCES / "python_transformer.py")
    with QuietConsole(debugger, program) as console:
        start(
            console,
            str(tmp_path),
            models.download("distilbert/distilgpt2"),
            site=[str(models.transformers())],
        )
        go_to(console, "_ZN2at4_ops4tanh4callERKNS_6TensorE")
        saved = tmp_path / "expected.pt"
        expressions = [row["name"] for row in rows(console, f"list {saved}")]
        assert len(expressions) == 7
        for text in expressions:
            assert console.tensor(f'diff {text}, {saved}["{text}"]').startswith("mismatched: 0 of")
        assert console.tensor(f"diff model, {tmp_path}/state.pt") == "matching: 77 of 77 tensors"
        assert [row["name"] for row in rows(console, "list --all --nonfinite")] == [
            "model.transformer.h[3].attn.c_proj.bias"
        ]
