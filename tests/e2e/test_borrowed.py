"""Bytes that a debugger could give, and that are not the program's at the point being looked at."""

import numpy as np
import pytest
from harness import cores, debuggers, packages, programs
from harness.console import Console


@pytest.fixture
def weights(tmp_path):
    np.arange(2048, dtype="f4").tofile(tmp_path / "weights")
    return tmp_path / "weights"


def program():
    packages.apt("libeigen3-dev")
    return programs.build("borrowed.cpp", "-isystem/usr/include/eigen3")


@pytest.mark.parametrize("writer", ["kernel", "gcore"])
def test_a_mapped_file_that_has_changed_since_the_core(any_debugger, writer, weights, tmp_path):
    if writer == "kernel":
        core = cores.dump(program(), tmp_path, str(weights), "abort")
    else:
        with Console(debuggers.find("gdb"), program(), plugin=False) as console:
            console(f"run {weights} abort")
            console(f"gcore {(core := tmp_path / 'core')}")
    np.ones(2048, "f4").tofile(weights)
    with Console(any_debugger, program()) as console:
        console.open_core(core).select_frame("main")
        assert console.tensor("print weights --shape 2").endswith("is not in the core file>")
        assert console.tensor("print undumped[:2]").endswith("is not in the core file>")
        assert console.tensor("print edited --shape 2") == "float32[2] cpu\n[9., 1.]"
        assert console.tensor("print constants") == "float32[2] cpu\n[5., 6.]"


def test_a_trace_frame(weights):
    with Console(debuggers.find("gdb"), program()) as console:
        console(
            f"set sysroot /\ntarget remote | exec gdbserver - {program().path} {weights} 2>/dev/null"
        )
        console("tbreak main\ncontinue")
        console.set_breakpoint("main")
        console(f"trace {program().location('step')}\nactions\ncollect traced\nend\ntstart")
        console("continue")
        live = "float64[2] cpu\n[201., 202.]"
        assert console.p("traced") == live
        address = console.tensor("info weights --shape 2").partition("address: ")[2].split()[0]
        console("tstop")
        for number, values in enumerate(["[1., 2.]", "[101., 102.]"]):
            console(f"tfind {number}")
            assert console.p("traced") == f"float64[2] cpu\n{values}"
        assert console.tensor(f"print {address} --shape 2 --dtype f32").endswith(
            "was not recorded>"
        )
        console("tfind none")
        assert console.p("traced") == live


def test_a_page_that_only_the_program_can_supply(any_debugger, weights):
    with Console(any_debugger, program()) as console:
        if console.run_to("main", weights).p("lazy == 0") == "true":
            pytest.skip("this user may not use userfaultfd")
        assert console("tensor print lazy[1023:1025] --shape 2048", timeout=10).startswith(
            "float32[2] cpu\n[7.,  ?]"
        )
        assert "unreadable: 1024" in console("tensor stats lazy --shape 2048", timeout=10)
        assert (
            console.tensor("print weights[-1] --shape 2048") == "float32[] cpu\n2047."
        )  # not touched before
