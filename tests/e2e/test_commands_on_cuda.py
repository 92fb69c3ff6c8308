"""The whole-tensor commands on device tensors, on the stand-in driver."""

import re

import numpy as np
import pytest
from harness import stand_in
from harness.arena import QuietConsole, fields
from harness.files import read_png


@pytest.fixture
def console(debugger):
    with QuietConsole(debugger, stand_in.program()) as console:
        yield console.run_to("look", *stand_in.arguments("idle"))


def test_whole_tensors(console, tmp_path):
    assert console.tensor("stats pooled --shape 2,3").startswith(
        "float32[2, 3] cuda:1 unsynced\ncount: 6\nmin: 1 at [0, 0]\nmax: 6 at [1, 2]\nmean: 3.5\n"
    )
    assert fields(console.tensor("stats large[:160]"))["zeros"] == str(160 * 65536)
    assert console.tensor("diff x second").startswith("mismatched: 0 of 6")
    console.tensor(f"save exchanged {tmp_path}/a.npy")
    assert np.load(tmp_path / "a.npy").tolist() == [[1, 4], [2, 5], [3, 6]]
    assert console.tensor("stats x --device_reads never") == "device_reads is never"
    listing = console.tensor("list --all")
    assert "\ncuda:1: 1 tensor in 1 storage, 24 B\n" in listing
    assert listing.endswith(": --nonfinite also reads those on a GPU, and beyond 1 GiB>")
    assert re.fullmatch(r"no nan or inf in \d+ tensors.*", console.tensor("list --all --nonfinite"))


@pytest.mark.except_for("cuda-gdb")  # which reads a real GPU by itself
def test_break(any_debugger):
    with QuietConsole(any_debugger, stand_in.program()) as console:
        console.run_to("look", *stand_in.arguments("idle"))
        console.tensor(f"break {console.program.location('callee')} argument nan")
        console.tensor(f"break {console.program.location('end')} x >5")
        output = console("continue")
        assert "x: 1 of 6 elements is > 5\n[1, 2]: 6\n" in output and "argument:" not in output
        assert console.program.location("end") in output
        assert console.tensor("print x[0]").endswith("[1., 2., 3.]")


def test_break_obeys_the_options_in_force(console):
    console.tensor(f"break {console.program.location('end')} x nan")
    console.tensor("set device_reads never")
    assert "tensor break cannot check x: device_reads is never" in console("continue")


def test_opencv_images_are_bgr(console, tmp_path):
    console.tensor(f"save image {tmp_path}/a.png")
    assert read_png(tmp_path / "a.png").tolist() == [[[30, 20, 10]], [[60, 50, 40]]]
