"""Memory that the allocator marks as free is not shown, and memory in use always is."""

import re

import pytest
from harness import cores, packages, programs
from harness.console import Console

FREED = "float64[4] cpu\n<no values: its elements are in memory that has been freed>"
VIEWS = re.findall(r"(?:live|freed)_\w+", (programs.SOURCES / "freed.cpp").read_text())


def build(*flags):
    packages.apt("libeigen3-dev")
    return programs.build("freed.cpp", "-isystem/usr/include/eigen3", *flags)


def check(console, names=VIEWS):
    for name in names:
        assert console.p(name) == (
            FREED if name.startswith("freed") else "float64[4] cpu\n[3., 3., 3., 3.]"
        ), name
    assert console.tensor("print cached --shape 4") == FREED
    assert console.tensor("print recycled[1] --shape 2") == "float64[] cpu\n0.1"
    assert console.p("holder->inside") == "<already destroyed: it is in memory that has been freed>"
    assert (
        console.p("head")
        == "<a block of shape [3, 1] is not in its matrix: that was resized, moved or destroyed>"
    )


@pytest.mark.parametrize("arguments", [[], ["thread"]], ids=["main", "thread"])
@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["shared", "static"])
def test_glibc(debugger, flags, arguments):
    assert len(VIEWS) == 13
    with Console(debugger, build(*flags)) as console:
        check(console.run_to("main", *arguments))


def test_glibc_in_a_core_file(debugger, tmp_path):
    with Console(debugger, build()) as console:
        check(console.open_core(cores.dump(build(), tmp_path, ABORT="1")).select_frame("look"))


def test_address_sanitizer(debugger):
    with Console(debugger, build("-fsanitize=address")) as console:
        check(
            console.run_to("main"), set(VIEWS) - {"live_after_freed"}
        )  # which counts on glibc's layout
