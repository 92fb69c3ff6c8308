"""TensorFlow, LiteRT, ExecuTorch and MLX, each against its own element access."""

import sys
from pathlib import Path

import pytest
from harness import packages, programs
from harness.console import Console
from harness.element_oracle import assert_agrees, builds, stopped
from harness.programs import CLANG, GCC

BOTH = builds([(GCC,), (CLANG,)], [])


def linked_to(directory, library):
    return [f"-L{directory}", f"-Wl,-rpath,{directory}", f"-l:{library}"]


@pytest.mark.parametrize("build", builds([(CLANG,)], [(GCC,)]))
def test_tensorflow(debugger, build):
    root = packages.pypi("tensorflow-cpu==2.22.1") / "tensorflow"
    flags = ["-std=c++17", "-DNDEBUG", "-DEIGEN_MAX_ALIGN_BYTES=64", f"-isystem{root}/include"]
    flags += linked_to(root, "libtensorflow_framework.so.2")
    program = programs.build("tensorflow_zoo.cpp", *flags, compiler=build[0])
    with stopped(debugger, program) as console:
        assert_agrees(console, 13, with_p=False)
        assert console.p("rows") == "float32[2, 3] cpu\n[[3., 4., 5.],\n [6., 7., 8.]]"
        assert console.p("text") == "<a tensor of string, which tensorpeek does not decode>"
        assert console.p("source").endswith("<no values: it is not initialised, or was moved from>")


@pytest.mark.parametrize("build", BOTH)
def test_litert(debugger, build):
    site = packages.pypi("ai-edge-litert==2.3.0", "flatbuffers==26.12.11")
    delegate = programs.build("tflite_delegate.cpp", "-shared", "-fPIC", compiler=build[0])
    python = programs.Program(Path(sys.executable), delegate.source)
    script = programs.SOURCES / "tflite_zoo.py"
    with stopped(debugger, python, "-B", script, delegate.path, PYTHONPATH=site) as console:
        assert_agrees(console, 19)
        assert "\nname: tensor 3\nscale: 0.25\nzero_point: -3" in console.tensor("info tensors[3]")
        assert "its data pointer is null" in console.tensor("print tensors[18]")
        assert console.tensor("print tensors[19]") == (
            "tensors[19]: a tensor of packed int4, which tensorpeek does not decode"
        )


def test_litert_for_microcontrollers_on_a_stand_in(debugger):
    with Console(debugger, programs.build("tflite_micro.cpp")) as console:
        console.run_to("main")
        for operand in ["tensors", "tensors[0]", "light"]:
            assert console.tensor(f"print {operand}") == "int32[2, 2] cpu\n[[1, 2],\n [3, 4]]"
        assert "take bytes 0 to 16 of a storage that has 8" in console.tensor("print tensors[1]")


@pytest.mark.parametrize("build", BOTH)
def test_executorch(debugger, build):
    root = packages.pypi("executorch==1.7.0") / "executorch"
    flags = ["-DC10_USING_CUSTOM_GENERATED_MACROS", f"-isystem{root}/include"]
    flags += [f"-isystem{root}/include/executorch/runtime/core/portable_type/c10"]
    flags += linked_to(root / "lib", "libexecutorch.so")
    program = programs.build("executorch_zoo.cpp", *flags, compiler=build[0])
    with stopped(debugger, program) as console:
        assert_agrees(console, 7, with_p=False)
        assert console.p("tensor") == console.tensor("print tensor")
        assert console.tensor("print bare[1]").endswith("[3.5000, 4.5000, 5.5000]")
        assert console.tensor("print ordered[1]").endswith("[1.5000, 3.5000, 5.5000]")
        assert "its data pointer is null" in console.tensor("print unplanned")
        assert console.p("null") == "<undefined tensor>"
        listed = [line.split()[0] for line in console.tensor("list").splitlines()]
        assert "values[0]" in listed and "values[1]" not in listed


@pytest.mark.parametrize("build", BOTH)
def test_mlx(debugger, build):
    root = packages.pypi("mlx==0.32.5", "mlx-cpu==0.32.5") / "mlx"
    flags = ["-DNDEBUG", f"-isystem{root}/include", *linked_to(root / "lib", "libmlx.so")]
    with stopped(debugger, programs.build("mlx_zoo.cpp", *flags, compiler=build[0])) as console:
        assert_agrees(console, 11)
        assert console.p("lazy") == (
            "float32[2, 3, 4] cpu\n<no values: it is not evaluated yet: the program must call eval()>"
        )
        assert console.p("finished") == "int32[2] cpu\n[2, 4]"
        assert console.p("pending") == "int32[2] cpu\n<no values: it is still being evaluated>"
        assert console.p("source") == "<it was moved from>"
