"""ggml's operators, sources, graphs and contexts, read from memory alone."""

import json
import re

import pytest
from harness import cores, ggml, packages
from harness.console import Console

ROWS = {
    "first": "MUL_MAT reused",
    "gate": "SILU reused",
    "flat": "RESHAPE reused",
    "flat (reshaped)": "RESHAPE reused",
    "twin#4": "MUL_MAT reused",
    "twin#5": "MUL_MAT reused",
    "norm": "RMS_NORM reused",
    "scaled": "MUL",
    "out": "SWIGLU",
}
LEAFS = {"blk.0.w": "", "x": ""}
GATE = 'operator: SILU\nsrc[0]: float32[3, 4] "first"'
FIRST = 'operator: MUL_MAT\nsrc[0]: float32[4, 4] "blk.0.w"\nsrc[1]: float32[3, 4] "x"'


def marks_in(console, operand):
    """The words after the library in each row of `tensor list`."""
    rows = console.tensor(f"list {operand}").splitlines()[1:]
    return dict(re.fullmatch(r"(.+?)  .* ggml ?(.*)", row).groups() for row in rows)


@pytest.fixture(
    scope="module", params=[ggml.NEWEST, pytest.param(ggml.OLDER, marks=pytest.mark.matrix)]
)
def console(debugger, request):
    with Console(debugger, ggml.build("ggml_graphs.cpp", release=request.param)) as console:
        yield console.run_to("main")


def test_info_gives_the_operator_and_sources(console):
    assert console.tensor("info gate").endswith(GATE)
    assert console.tensor("info gate->src[0]").endswith(FIRST)
    assert "operator" not in console.tensor("info x")
    assert json.loads(console.tensor('info graph["out"] --json'))["operator"] == "SWIGLU"


def test_graphs_and_contexts_are_listed(console):
    assert marks_in(console, "graph") == ROWS | LEAFS
    assert marks_in(console, "context") == ROWS
    assert marks_in(console, "weights") == LEAFS
    assert marks_in(console, "fused")["norm"] == "RMS_NORM fused"


def test_a_node_has_its_own_values_or_none(console):
    for name, marks in (ROWS | LEAFS).items():
        truth = console.tensor(f'print kept["{name}"]').splitlines()[1:]
        shown = console.tensor(f'print graph["{name}"]').splitlines()[1:]
        assert truth[0].startswith("[")
        if marks.endswith("reused"):
            assert shown[0].startswith("<no values: its memory has been reused by ")
        else:
            assert shown == truth
    assert console.tensor("diff fused kept").startswith("matching: 10 of 11 tensors")


def test_a_graph_that_is_running(debugger):
    with Console(debugger, ggml.build("ggml_graphs.cpp")) as console:
        console.run_to("last")
        console.break_on_entry("ggml_compute_forward_rms_norm_mul_fused")
        console("continue")
        marks = marks_in(console.select_frame("main"), "graph")
        assert marks == {name: f"{row.split()[0]} shared" for name, row in ROWS.items()} | LEAFS


def test_without_debug_information_or_symbols(debugger, tmp_path):
    stripped = tmp_path / "libggml-base.so.0"
    packages.run("strip", "-o", stripped, ggml.installed() / "lib" / stripped.name)
    with Console(debugger, ggml.build("ggml_graphs.cpp", "-g0")) as console:
        console.either(
            f"settings set target.env-vars LD_LIBRARY_PATH={tmp_path}",
            f"set environment LD_LIBRARY_PATH={tmp_path}",
        )
        console.break_on_entry("look")
        console("run")
        assert str(stripped) in console.either("image list", "info sharedlibrary")
        assert console.tensor("info $rsi --as ggml_tensor").endswith(GATE)
        assert console.tensor("info $rsi->src[0] --as ggml_tensor").endswith(FIRST)
        assert console.tensor("print $rsi->src[0]->src[1][1] * 2 --as ggml_tensor") == (
            "float64[4] cpu\n[ 8., 10., 12., 14.]"
        )
        assert console.tensor("print $rsi->src[1] --as ggml_tensor").endswith(": null pointer")
        assert marks_in(console, "$rdi --as ggml_cgraph") == ROWS | LEAFS
        assert marks_in(console, "$rdx --as ggml_context") == ROWS
        assert console.tensor('print $rdi["x"][0] --as ggml_cgraph').endswith("[0., 1., 2., 3.]")
        assert "pick one with its name" in console.tensor("print $rdi --as ggml_cgraph")
        for register, kind in (
            ["di", "context"],
            ["si", "context"],
            ["si", "cgraph"],
            ["dx", "cgraph"],
        ):
            assert f"expected a ggml_{kind}" in console.tensor(
                f"list $r{register} --as ggml_{kind}"
            )


def test_a_core_file(debugger, tmp_path):
    program = ggml.build("ggml_graphs.cpp")
    with Console(debugger, program) as console:
        console.open_core(cores.dump(program, tmp_path)).select_frame("main")
        assert console.tensor("info gate->src[0]").endswith(FIRST)
        assert marks_in(console, "graph") == ROWS | LEAFS
