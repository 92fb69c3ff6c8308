"""The thread that loads the agent comes back with its registers as they were."""

import time

import pytest
from harness import programs
from harness.console import Console


@pytest.fixture(params=[["-O0"], ["-O2", "-s"]], ids=["after-the-prologue", "at-the-entry"])
def console(debugger, request):
    # With no start files, the library has whatever branch protection the compiler gives its code.
    flags = ["-DLIBRARY", "-shared", "-fPIC", "-nostdlib", *request.param]
    library = programs.build("detoured.cpp", *flags, output="libdetoured.so")
    with Console(debugger, programs.build("detoured.cpp", library.path)) as console:
        yield console


def test_with_the_debugger(console, tmp_path):
    console.tensor("catch nan")
    assert "it is linked statically" in console(f"run {tmp_path}/out")
    assert "exited" in console("continue")
    assert (tmp_path / "out").read_text() == "123456789"


def test_after_a_detach(console, tmp_path):
    output = tmp_path / "out"
    console.run_to("main", output).tensor("catch nan")
    console("b _dl_catch_exception")
    console("continue")
    assert "dlopen" in console("bt")
    console("detach")
    deadline = time.monotonic() + 60
    while output.read_text() != "123456789":
        assert time.monotonic() < deadline, "the program has not gone on"
        time.sleep(0.1)
