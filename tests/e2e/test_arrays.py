"""Arrays of structs, row pointers, and containers that are not plain arrays."""

import re

import numpy as np
import pytest
from harness import element_oracle, programs
from harness.programs import CLANG, GCC

MIXED = "whose members are not all numbers of one type: pick one, as in"


def build(compiler=GCC, library="libstdc++"):
    flags = element_oracle.standard_library(library)
    return programs.build("plain_arrays.cpp", *flags, compiler=compiler)


@pytest.fixture(
    scope="module",
    params=element_oracle.builds([(GCC, "libstdc++"), (CLANG, "libc++")], [(CLANG, "libstdc++")]),
)
def console(any_debugger, request):
    with element_oracle.stopped(any_debugger, build(*request.param)) as console:
        yield console


def reason(console, operand):
    return console.tensor(f"print {operand}").partition(": ")[2]


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 48, with_p=False)
    assert "float32" not in console.p("points")


@pytest.mark.parametrize("name", ["padded", "uneven"])
def test_whole_arrays_leave_out_the_padding(console, name, tmp_path):
    n = np.arange(100_000, dtype=np.float32)
    expected = np.stack([n, -2 * n, np.full_like(n, 0.5)], axis=1)
    for view, wanted in [("", expected), (".T", expected.T), ("[::-3, ::2]", expected[::-3, ::2])]:
        console.tensor(f"save {name}{view} {tmp_path}/saved.npy --force")
        np.testing.assert_array_equal(np.load(tmp_path / "saved.npy"), wanted)
    assert "\nmin: -199998 at [99999, 1]\n" in console.tensor(f"stats {name}")


def test_other_commands(console):
    assert console.tensor("find trail.y > 7").startswith("2 of 404 elements are > 7\n[402]: 8")
    assert "\nmembers: x, y, weight" in console.tensor("info uneven")
    assert console.tensor("print window.size()").endswith("\n2923")
    assert console.tensor("print bits.sum()").endswith("\n56")
    assert console.tensor("print points[joint::knee]").endswith("[4., 5., 6.]")
    console.tensor("write derived.w, 3")
    assert console.tensor("print derived").endswith("[[4., 5., 6., 3.]]")
    console.tensor("write derived.w, 0.25")
    assert "computed or copied" in console.tensor("write uneven, 0")


def test_row_pointers_to_arrays(console):
    assert (
        console.tensor("print array_rows --shape 2,3")
        == "float64[2, 3] cpu\n[[4., 5., 6.],\n [1., 2., 3.]]"
    )


def test_one_member_says_nothing_of_the_format_of_another(console):
    text = console.tensor("print two_formats")
    assert text.endswith("[[1., 2.]]") or "could be either" in text or MIXED in text


def test_a_member_keeps_its_cpp_meaning(console):
    assert console.tensor("print triangles->corners[1].x").endswith("\n4.")
    assert console.tensor("print held.weights --shape 2,2").endswith("[[1., 2.],\n [3., 4.]]")
    assert console.tensor("print (matrix[:] * held.scale) --shape 2").endswith("\n[2., 4.]")


def test_structs_that_are_no_tensors(console):
    assert reason(console, "particles").endswith(f"Particle, {MIXED} particles.id")
    assert reason(console, "flagged").endswith(f"Flagged, {MIXED} flagged.x")
    for operand in ["fixed", "tuples"]:
        assert reason(console, operand).endswith("which tensorpeek does not decode")
    assert console.tensor("print fixed.raw") == "int32[1] cpu\n[65536]"
    assert reason(console, "particles.name").endswith("first, as in particles[0]")
    assert reason(console, "points.w").endswith("cannot give a member w: found x, y, z")
    assert reason(console, "particles[2].name").startswith("index 2 is out of range")
    assert "one index at most" in reason(console, "triangles[:, 0].corners")
    assert "cannot give a member x" in reason(console, "hiding.x")


def test_wide_floats(console):
    assert console.tensor("print wide[0]") == "float64[2] cpu rounded\n[1.5000, 0.1000]"
    assert console.tensor("print beyond[3:]").endswith("\n[-inf,  nan]")
    for index, size in [(1, "1e+4000"), (2, "1e-4000")]:
        assert f"about {size}, which is beyond" in console.tensor(f"print beyond[{index}]")
    shown = console.tensor("print quad[:1]")
    assert shown.endswith("\n[1.5000]") or (console.is_lldb and "could be either" in shown)


@pytest.mark.x86
def test_the_padding_of_a_float80_is_ignored(console):
    for operand in ["littered", "littered --dtype float80"]:
        assert console.tensor(f"print {operand}").endswith("\n[3., 4.]")


def test_bad_rows(console):
    assert "?" in console.tensor("print holed --shape 2,3").splitlines()[2]
    assert re.fullmatch(
        r"the memory at 0x\w+ has been freed", reason(console, "dangling --shape 2,3")
    )
    assert reason(console, "table --shape 3,3") == "it has 2 pointers, and the shape needs 3"
    assert "the limit is 10000000" in reason(console, "rows --shape 99999999999,3")
    assert "not a possible shape" in reason(console, "rows --shape -1,3")
    assert "give a size for each level" in reason(console, "planes --shape 2,2")


def test_bad_flags(console):
    for operand, expected in {
        "flat --shape -1,2": "it has 9 elements, which do not fill the shape [-1, 2]",
        "matrix --shape -1,3": "-1 in a shape needs a buffer whose length is known",
        "flat --shape -1,-1": "is not a possible shape",
        "flat --shape 3,3 --order K": "--order takes C or F, found 'K'",
        "flat --order F": "--order goes with --shape, and without --strides",
        "flat --shape 3,2 --order F --ld 2": "no less than the 3 of a column, found 2",
        "flat --shape 2,3 --order F --ld 4": "bytes 0 to 40 of a storage that has 36",
        "points --shape 5": "bytes 0 to 60 of a storage that has 48",
        "rows --shape 2,3 --order F": "--order is not for a table of pointers",
        "window --shape 2,2": "use reshape()",
    }.items():
        assert expected in console.tensor(f"print {operand}")


def test_a_raw_file_takes_the_same_flags(console, tmp_path):
    np.arange(6, dtype=np.int32).tofile(tmp_path / "dump.raw")
    shown = console.tensor(f"print {tmp_path}/dump.raw --shape 2,-1 --order F --dtype i32")
    assert shown == "int32[2, 3] cpu\n[[0, 2, 4],\n [1, 3, 5]]"
