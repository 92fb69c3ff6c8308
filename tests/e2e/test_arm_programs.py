"""Programs for 64-bit Arm, over QEMU's remote link and from its core files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pytest
import test_libtorch
import test_python_names
from harness import arm, debuggers, element_oracle, packages, programs, stand_in
from harness.arm import GCC, ArmConsole
from harness.debuggers import Debugger
from harness.programs import CLANG, Program
from test_libtorch import (  # noqa: F401
    test_autograd,
    test_sparse_and_quantised_tensors_show_their_dense_values,
    test_tensors_without_values_say_why,
    test_values_shapes_and_strides,
)


@pytest.fixture(scope="module", params=debuggers.INSTALLED)
def debugger(request: pytest.FixtureRequest) -> Debugger:
    return arm.debugger(request.param)


def values(console: ArmConsole, expression: str) -> object:
    return test_python_names.values(console, expression)


# Types and pointers

ARRAYS = {
    "wide": ("float64", [1.5, -0.1, 0, 1e300]),
    "letters": ("uint8", [1, 200]),
    "wide_letters": ("uint32", [1, 4_000_000_000]),
    "lanes": ("float32", [1, 2, 3, 4]),
    "small_lanes": ("int8", [1, -2, 3, -4, 5, -6, 7, -8]),
    "both.val": ("float32", [[1, 2, 3, 4], [2, 4, 6, 8]]),
    "tagged": ("float32", [1, 2, 3]),
    "view": ("float32", [1, 2, 3]),
    "rows": ("int32", [[1, 2], [3, 4]]),
    "queue": ("int16", [1, 2, 3]),
    "bits": ("bool", [True, False, True]),
    "ordered[3]": ("int32", [3, 3, 3]),
    "hashed[2]": ("int32", [2, 2]),
    "model->bias": ("float64", [1, 2]),
    "model->weights": ("float32", [3, 4, 5]),
    'model->named["a rather long name, on the heap"]': ("int32", [6, 7]),
}
HALVES = {
    "halves": ("float16", [0.5, -2]),
    "half_lanes": ("float16", [1, 2, 3, 4]),
    "brains --shape 2": ("bfloat16", [1.5, -3]),
    "brain_lanes": ("bfloat16", [1.5, -3, 0, 0]),
}


@pytest.fixture(scope="module", params=[GCC, CLANG])
def types(request: pytest.FixtureRequest) -> Program:
    packages.apt("libeigen3-dev")
    flags = ["-isystem/usr/include/eigen3", "-march=armv8.2-a+bf16", arm.FOR_CORES]
    return arm.build("arm_types.cpp", *flags, compiler=request.param)


def dtype_and_values(console: ArmConsole, expression: str) -> tuple[str, object]:
    return console.tensor(f"print {expression}").partition("[")[0], values(console, expression)


def check_types(console: ArmConsole) -> None:
    assert {name: dtype_and_values(console, name) for name in ARRAYS} == ARRAYS
    assert console.p("dangling").endswith("its elements are in memory that has been freed>")
    for name, (dtype, expected) in HALVES.items():
        if "calls both float16 and bfloat16" in console.tensor(f"print {name}"):
            assert console.is_lldb
            assert values(console, f"{name} --dtype {dtype}") == expected
        else:
            assert dtype_and_values(console, name) == (dtype, expected), name


def test_types_and_tagged_pointers(debugger: Debugger, types: Program) -> None:
    with ArmConsole(debugger, types) as console:
        check_types(console.run_to("main"))


def test_types_and_tagged_pointers_in_a_core_file(
    debugger: Debugger, types: Program, tmp_path: Path
) -> None:
    core = arm.dump(types, tmp_path, ABORT=1)
    with ArmConsole(debugger, types) as console:
        check_types(console.open_core(core).select_frame("main"))
    core.unlink()


def test_arguments_at_each_instruction_of_the_prologue(debugger: Debugger, types: Program) -> None:
    expected = {"reals": [1, 2], "view": [1, 2, 3], "wide.second": [5, 6, 7, 8]}
    with ArmConsole(debugger, types) as console:
        console.run_to("main").break_on_entry("by_value")
        console("continue")
        for _ in range(40):
            shown = {name: values(console, name) for name in expected}
            if shown == expected:
                break
            for name, text in shown.items():
                assert text == expected[name] or re.search(
                    "not constructed|optimized out", str(text)
                )
            console("stepi")
        assert shown == expected


def test_write_and_break(debugger: Debugger, types: Program) -> None:
    with ArmConsole(debugger, types) as console:
        console.run_to("main").tensor("write tagged[1:] 7")
        assert values(console, "view") == [1, 7, 7]
        assert "Breakpoint" in console.tensor(f"break {types.location('loop')} tagged > 8")
        console("continue")
        assert console.p("turn") == "2"


def test_no_code_for_another_processor_is_run(debugger: Debugger, types: Program) -> None:
    with ArmConsole(debugger, types) as console:
        console.run_to("main", LD_PRELOAD=stand_in.driver(compiler=GCC).path)
        text = console.tensor("print brains --shape 2 --dtype bf16 --device cuda")
        assert text.endswith("run the debugger on the program's machine>")
        console.continue_to("loop")


def test_watch(types: Program) -> None:
    """QEMU has no watchpoints for a single program, so only GDB can, by stepping."""
    with ArmConsole(arm.debugger("gdb"), types) as console:
        console("set can-use-hw-watchpoints 0")
        console.run_to("loop")("delete")
        assert "stops when" in console.tensor("watch tagged[2] > 4")
        assert "tagged[2]: 4 -> 5" in console("continue")
        console.continue_to("watched").tensor("watch local")
        assert "1 of 2 elements changed" in console("continue")
        assert "the function that held it has returned" in console("continue")


# libtorch


@pytest.fixture(scope="module", params=["2.9.1", pytest.param("2.1.2", marks=pytest.mark.matrix)])
def zoo(request: pytest.FixtureRequest) -> Program:
    calls = arm.build_with_libtorch("arm_calls.cpp", request.param, "-c", "-g0", "-O1")
    return arm.build_with_libtorch("torch_zoo.cpp", request.param, str(calls.path), arm.FOR_CORES)


@pytest.fixture(scope="module")
def oracle(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("zoo") / "oracle.jsonl"


@pytest.fixture(scope="module")
def console(debugger: Debugger, zoo: Program, oracle: Path) -> Iterator[ArmConsole]:
    with ArmConsole(debugger, zoo) as console:
        yield console.run_to("main", ORACLE=oracle)


def test_pointers_and_containers(console: ArmConsole) -> None:
    pointers = ["reference", "*pointer", "impl", "layer_pointer->weight", "owned", "shared"]
    for expression in [*pointers, "layer.weight", "pair[0]", "batch[-2]", "global_tensor"]:
        assert console.tensor(f"print {expression}") == test_libtorch.X, expression


def check_all_tensors(console: ArmConsole, oracle: Path) -> None:
    text = console.tensor("list --all")
    assert "missing" not in text
    listed = [json.loads(shape) for shape in re.findall(r"^0x\w+ +\w+(\[.*?\])", text, re.M)]
    assert all(json.loads(line)["shape"] in listed for line in oracle.read_text().splitlines())


def test_all_tensors(console: ArmConsole, oracle: Path) -> None:
    check_all_tensors(console, oracle)


def test_arguments_without_debug_information(console: ArmConsole) -> None:
    """This and the next move the program on, and so come last. Each debugger's `b` skips what it sees fit."""
    one, two, three = [0], [0, 1], [0, 1, 2]
    calls = {
        "crowded": {"arg2": one, "arg7": two, "arg8[0]": three, "arg8[1]": one, "arg9": three},
        "Block::forward": {"arg0": two, "arg1": one},
        "at::_ops::cat::call": {"arg0[0]": two, "arg0[1]": three},
    }
    for function, expected in calls.items():
        console.either("breakpoint delete -f", "delete")
        console(f"b {function}")
        assert "reakpoint" in console("continue")
        names = [row["name"] for row in test_python_names.rows(console, "list")]
        assert {name: values(console, name) for name in names} == expected
    assert " int64[77] " in console.tensor("list --all")  # in the heap of another thread


def test_arguments_whose_registers_change(console: ArmConsole) -> None:
    calls = {
        "_ZN7stepped6unwrapERKN2at6TensorE": {"arg0": [0]},
        "_ZN7stepped13unwrap_secondERKN2at6TensorES3_": {"arg0": [0], "arg1": [0, 1]},
        "_ZN7stepped4loopEN3c108ArrayRefIN2at6TensorEEE": {"arg0[0]": [0], "arg0[1]": [0, 1]},
    }
    for symbol, expected in calls.items():
        console.either("breakpoint delete -f", "delete")
        console.break_on_entry(symbol)
        assert "reakpoint" in console("continue")
        steps = 0
        while "stepped::" in console.either("frame info", "frame"):
            for name, truth in expected.items():
                shown = values(console, name)
                assert shown == truth or isinstance(shown, str), (symbol, steps)
            console("nexti")
            steps += 1
        assert steps > 3


def test_libtorch_in_a_core_file(debugger: Debugger, zoo: Program, tmp_path: Path) -> None:
    core = arm.dump(zoo, tmp_path, "abort", ORACLE=tmp_path / "oracle")
    with ArmConsole(debugger, zoo) as console:
        console.open_core(core).select_frame("main")
        core.unlink()
        test_libtorch.test_autograd(console)
        test_libtorch.assert_agrees_with_libtorch(console, tmp_path / "oracle")
        check_all_tensors(console, tmp_path / "oracle")


# ggml and Python


def test_ggml(debugger: Debugger) -> None:
    program = arm.build_with_ggml("arm_ggml.cpp")
    with element_oracle.stopped(debugger, program, console_type=ArmConsole) as console:
        element_oracle.assert_agrees(console, 8)
        for name, operator in {"product": "MUL_MAT", "gate": "SILU", "gated": "SWIGLU"}.items():
            assert f"\noperator: {operator}\n" in console.tensor(f"info {name}")


def test_python_variables(debugger: Debugger, tmp_path: Path) -> None:
    prefix = arm.conda("python=3.11", "libzlib", "libgcc")
    script = test_python_names.SCRIPT
    with ArmConsole(debugger, programs.Program(prefix / "bin/python3.11", script)) as console:
        console.start(
            "-B",
            script,
            tmp_path / "expected",
            PYTHONPATH=arm.pypi("numpy==1.26.4"),
            LD_LIBRARY_PATH=prefix / "lib",
        )
        assert "SIGABRT" in console("continue", timeout=600)
        test_python_names.test_values((console, json.loads((tmp_path / "expected").read_text())))
