"""Sparse and quantised tensors, accessors and holders, against libtorch's own dense values."""

import time

import pytest
from harness import element_oracle, libtorch


@pytest.fixture(scope="module", params=libtorch.MATRIX)
def console(debugger, request):
    name, compiler = request.param
    program = libtorch.build("torch_kinds.cpp", libtorch=name, compiler=compiler)
    with element_oracle.stopped(debugger, program) as console:
        yield console


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 37)


def test_the_layout_is_named(console):
    for layout in ["coo", "csr", "csc", "bsr", "bsc"]:
        assert console.p(layout).partition("\n")[0].endswith(f" cpu sparse_{layout}")
    assert (
        console.tensor("print pairs[0]") == "float32[2, 2] cpu sparse_csr\n[[0., 0.],\n [5., 6.]]"
    )
    assert "\nnnz: 9000\ncoalesced: no\n" in console.tensor("info repeated")
    assert "\nqscheme: per tensor\nscale: 0.03\nzero_point: 120\n" in console.tensor(
        "info unsigned8"
    )
    assert "\nqscheme: per channel\nchannel axis: 1\n" in console.tensor("info channels")


@pytest.mark.parametrize("name", ["hybrid", "repeated", "bsc"])
def test_a_snapshot_stays_sparse(console, name):
    console.tensor(f"snapshot {name} kept")
    kept, live = (console.tensor(f"print {of}").split("\n", 1) for of in ["@kept", name])
    assert kept[0].endswith(" cpu sparse") and kept[1] == live[1]
    assert console.tensor(f"diff @kept {name}").startswith("mismatched: 0 of ")


@pytest.mark.parametrize("name", ["huge_coo", "huge_csr"])
def test_a_summary_reads_little_of_a_huge_sparse_tensor(console, name):
    start = time.monotonic()
    rows = console.tensor(f"print {name} --edgeitems 2").replace(" ", "").splitlines()[1:]
    assert time.monotonic() - start < 2
    assert rows == [
        "[[0.,0.,...,0.,0.],",
        "[0.,1.,...,0.,0.],",
        "...,",
        "[0.,0.,...,2999998.,0.],",
        "[0.,0.,...,0.,2999999.]]",
    ]
    assert console.tensor(f"print {name}[1500000, 1499999:1500002]").endswith(
        "\n[      0., 1500000.,       0.]"
    )


def test_tensors_without_values_say_why(console):
    for name, reason in {
        "unsorted": "its 6000000 entries are not sorted, and the limit is then 5000000: coalesce it first",
        "stray": "corrupt sparse tensor: expected indices from 0 to 2, found 7",
        "backwards": "corrupt sparse tensor: row 1 has -1 entries from number 2, of 2 in all",
        "half_bytes": "libtorch gives a view of quint4x2 no meaning: look at the whole tensor",
    }.items():
        assert console.p(name).endswith(f"\n<no values: {reason}>")


def test_holders_without_a_tensor(console):
    assert console.p("absent") == "<nullopt>"
    assert "7" in console.p("number") and "tensor" not in console.p("number")
    assert "tag = " in console.p("none")
    assert console.tensor("print &value") == console.p("x")
    assert (
        console.tensor("print none") == "none: expected an IValue that holds a tensor, found None"
    )
    assert console.tensor("print values[0]").startswith(
        "values[0]: expected an IValue that holds a tensor, found one with tag "
    )


def test_int_array_ref(console):
    assert console.p("sizes") == "int64[3] cpu\n[2, 3, 4]"
    assert console.tensor("print sizes[-1]") == "int64[] cpu\n4"


def test_an_ivalue_is_listed_only_if_it_holds_a_tensor(console):
    rows = [
        line.split()[:2]
        for line in console.tensor("list").splitlines()
        if line.startswith(("value", "none"))
    ]
    assert [name for name, _ in rows] == ["value", "values[1]"] and all(
        text.startswith("float32") for _, text in rows
    )
