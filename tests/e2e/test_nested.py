"""Commands on standard containers and C arrays, nested ones too."""

import pytest
from harness import element_oracle, programs
from harness.programs import CLANG, GCC


@pytest.fixture(
    scope="module", params=element_oracle.builds([(GCC, "libstdc++"), (CLANG, "libc++")], [])
)
def console(debugger, request):
    compiler, library = request.param
    flags = element_oracle.standard_library(library)
    program = programs.build("nested.cpp", *flags, compiler=compiler)
    with element_oracle.stopped(debugger, program) as console:
        yield console


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 8, with_p=False)
    assert "int32" not in console.p("grid")


def test_subscripts(console):
    assert console.tensor("print grid[::-1, ::-2]") == "int32[2, 2] cpu\n[[6, 4],\n [3, 1]]"
    assert console.tensor("print cube[..., 1]") == "int32[2, 2] cpu\n[[ 2,  5],\n [ 8, 11]]"
    assert console.tensor("print cube[1][:, 0]") == "int32[2] cpu\n[ 7, 10]"
    assert console.tensor("print bits") == "bool[1, 1] cpu\n[[True]]"
    assert console.tensor("print large").endswith("\n [1., 1., 1., ..., 1., 1., 2.]]")
    assert console.tensor("print batch[10, -1, -2:]") == "float32[2] cpu\n[1., 2.]"


def test_what_is_no_tensor(console):
    assert console.tensor("print ragged") == (
        "ragged: it is ragged: [0][0] has 3 elements, and [1][0] has 2; pick one row, with its index"
    )
    assert console.tensor("print ragged[1][0]") == "int32[2] cpu\n[7, 8]"
    assert console.tensor("print grid --shape 6") == (
        "grid: --shape is for pointers and flat containers, found a nested one: "
        "pick a row, as in grid[0]"
    )
