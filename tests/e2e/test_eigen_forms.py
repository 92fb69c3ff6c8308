"""Eigen's diagonal, triangular, self-adjoint, reshaped and sparse forms, against its own values."""

from collections.abc import Iterator

import pytest
from harness import element_oracle, packages, programs
from harness.console import Console
from harness.debuggers import Debugger
from harness.programs import CLANG, GCC


def build(version: str = "3.4", compiler: str = GCC) -> programs.Program:
    if version == "3.4":
        packages.apt("libeigen3-dev", version="3.4")
    prefix = "/usr" if version == "3.4" else packages.conda(f"eigen={version}")
    return programs.build("eigen_forms.cpp", f"-isystem{prefix}/include/eigen3", compiler=compiler)


@pytest.fixture(
    scope="module",
    params=element_oracle.builds([("3.4", GCC), ("5", CLANG)], [("3.4", CLANG), ("5", GCC)]),
)
def console(debugger: Debugger, request: pytest.FixtureRequest) -> Iterator[Console]:
    with element_oracle.stopped(debugger, build(*request.param)) as console:
        yield console


def test_values_and_shapes(console: Console) -> None:
    element_oracle.assert_agrees(console, 28)


def test_the_header_names_the_form(console: Console) -> None:
    for name, flag in {
        "diagonal": "diagonal_matrix",
        "lower": "triangular_view",
        "symmetric": "self_adjoint_view",
        "rotation": "angle_axis(x,y,z,angle)",
        "sparse": "sparse",
    }.items():
        assert console.p(name).partition("\n")[0].endswith(f"] cpu {flag}")


def test_operators_mean_what_they_do_in_eigen(console: Console) -> None:
    assert console.tensor("print (diagonal * square)[:, 0]") == "float64[3] cpu\n[ 2.,  6., 12.]"
    assert console.tensor("print (of_array * of_array)[0, 0]") == "float64[] cpu\n4."
    assert "Eigen's rotations" in console.tensor("print rotation * rotation")


def test_what_is_refused(console: Console) -> None:
    assert console.p("stale") == (
        "<a view of shape [2, 6] does not match its matrix: that was resized, moved or destroyed>"
    )
    assert "whose elements are not adjacent" in console.p("of_spaced")
    assert console.tensor("print of_sum").startswith("of_sum: Eigen::CwiseBinaryOp is a lazy")
    assert "m_xpr = " in console.p("of_sum")
    assert "are computed" in console.tensor("write lower 0")


def test_info_counts_the_stored_values(console: Console) -> None:
    for name, count in {"inserted": 3, "compressed": 3, "sparse": 2, "all_zero": 0}.items():
        assert f"nnz: {count}" in console.tensor(f"info {name}").splitlines(), name


def test_a_snapshot_stays_sparse(debugger: Debugger) -> None:
    with element_oracle.stopped(debugger, build()) as console:
        assert console.tensor("snapshot huge before") == (
            "@before is a copy of float32[100000, 100000] (24 B)"
        )
        console.tensor("snapshot huge.T turned")
        for name in ["inserted", "sparse_row", "all_zero", "compressed[1:]"]:
            console.tensor(f"snapshot {name} small")
            kept, live = (console.tensor(f"print {of}") for of in ["@small", name])
            assert kept.splitlines()[1:] == live.splitlines()[1:]
        console.continue_to("generic")
        assert "[[1., 0., 0.],\n [0., 2., 0.]," in console.p("generic")
        console.select_frame("main")
        assert console.tensor("diff huge @before").startswith(
            "mismatched: 1 of 10000000000\nfirst: [99999, 1] is 6, expected 5"
        )
        assert console.tensor("print @turned[1, -2:]") == "float32[2] cpu sparse\n[0., 5.]"
        assert "nnz: 2" in console.tensor("info @before").splitlines()
        assert console.tensor("snapshot --list").splitlines()[0].endswith(" 24 B")
