"""PyTorch in a Python process, which has no debug information for it."""

import sys
from pathlib import Path

import pytest
from harness import packages, programs
from harness.console import Console

SCRIPT = programs.SOURCES / "torch_calls.py"
WEIGHT = "float32[2, 2] cpu requires_grad\n[[1., 2.],\n [3., 4.]]"


@pytest.fixture(params=["debian-1.13", pytest.param("pypi-newest", marks=pytest.mark.matrix)])
def interpreter(request):
    if request.param == "pypi-newest":
        return Path(sys.executable)
    packages.apt("python3-torch", version="1.13")
    return Path("/usr/bin/python3")


def test_tensors_in_registers(debugger, interpreter):
    with Console(debugger, programs.Program(interpreter, SCRIPT)) as console:
        assert "SIGTRAP" in console(f"run {SCRIPT}")
        console.break_on_entry("PyObject_ASCII")
        console.break_on_entry("_ZN2at4_ops5atan24callERKNS_6TensorES4_")
        console("continue")
        assert console.tensor("print $rdi --as PyObject") == WEIGHT
        assert console.tensor("print $rdi[1] --as THPVariable").endswith("\n[3., 4.]")
        console("continue")
        assert console.tensor("print $rsi --as at::Tensor") == WEIGHT
        assert console.tensor("print $rdx --as torch::Tensor") == "int64[2] cpu\n[5, 6]"
