"""Commands on large sparse tensors, which visit what is stored and count the rest."""

import json
import sys
from pathlib import Path

import pytest
from harness import debuggers, programs
from harness.arena import QuietConsole, fields

LAYOUTS = ["coo", "repeated", "csr", "csc", "bsr", "bsc", "hybrid_coo", "hybrid_csr", "stack"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a command in which `{name}` is a tensor of torch_sparse.py."""
    script, path = programs.SOURCES / "torch_sparse.py", tmp_path_factory.mktemp("sparse") / "json"
    with QuietConsole(debuggers.find("gdb"), programs.Program(Path(sys.executable), script)) as gdb:
        gdb(f"set environment ADDRESSES={path}")
        assert "SIGTRAP" in gdb(f"run {script}")
        addresses = json.loads(path.read_text())
        yield lambda line: gdb.tensor(f"{line.format(**addresses)} --as c10::TensorImpl")


@pytest.mark.parametrize("name, subscript", [*((name, "") for name in LAYOUTS), ("stack", "[1]")])
def test_as_on_the_dense_tensor(run, name, subscript):
    sparse, dense = (f"{{{prefix}{name}}}{subscript}" for prefix in ["", "dense_"])
    ours, expected = (fields(run(f"stats {tensor}")) for tensor in [sparse, dense])
    assert len(expected) >= 9 and {**ours, "histogram": ""} == {**expected, "histogram": ""}
    for condition in ["nan", "inf", "==0", "!=0", "<1", ">0.5"]:
        assert run(f"find {sparse} {condition}") == run(f"find {dense} {condition}")


def test_diff(run):
    assert run("diff {coo} {bsr} --equal-nan").startswith("mismatched: 0 of 1200000\n")
    assert run("diff {csr} {csc}") == run("diff {dense_csr} {dense_csc}") != run("diff {csr} {coo}")


def test_a_trillion_elements(run):
    assert run("find {vast} nan") == "1 of 1000000000000 elements is nan\n[999999, 5]: nan"
    found = fields(run("stats {vast}"))
    assert [found[name] for name in ["min", "max", "mean", "zeros"]] == [
        "0 at [0, 1]", "2 at [0, 0]", "2e-12", "999999999998",
    ]  # fmt: skip
