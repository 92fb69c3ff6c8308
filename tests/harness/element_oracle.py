"""Compares the debugger with what tests/programs/element_oracle.h wrote."""

import contextlib
import json
import re
import tempfile
from pathlib import Path

import pytest

from . import packages
from .console import Console
from .text import assert_same_values


def builds(usual, others):
    """Parameters for a fixture: tuples of words. Only the first is quick, and `others` need --all."""
    tiers = [(usual[:1], []), (usual[1:], pytest.mark.full), (others, pytest.mark.matrix)]
    return [
        pytest.param(build, id="-".join(build), marks=marks)
        for tier, marks in tiers
        for build in tier
    ]


def standard_library(name):
    """The flags for `libstdc++` or `libc++`. Installed, libc++ would displace libunwind-dev."""
    if name == "libstdc++":
        return []
    llvm = packages.unpacked_debs("libc++-19-dev", "libc++abi-19-dev") / "usr/lib/llvm-19"
    return [
        *("-nostdinc++", "-nostdlib++", f"-isystem{llvm}/include/c++/v1"),
        *(f"{llvm}/lib/libc++.a", f"{llvm}/lib/libc++abi.a"),
    ]


@contextlib.contextmanager
def stopped(debugger, program, *arguments, console_type=Console, **environment):
    """A console at `// break: main`, whose `records` are the oracle's."""
    with tempfile.TemporaryDirectory() as directory, console_type(debugger, program) as console:
        oracle = Path(directory) / "oracle.jsonl"
        if not console.is_lldb:
            console("set may-call-functions off")
        console.run_to("main", *arguments, ORACLE=oracle, **environment)
        console.records = [json.loads(line) for line in oracle.read_text().splitlines()]
        yield console


def assert_agrees(console, count, with_p=True):
    """Each record has its dtype, shape and values in `tensor print`, and `p` shows the same."""
    assert len(console.records) == count, len(console.records)
    for record in console.records:
        expression = record["expression"]
        text = console.tensor(f"print {expression} --precision full --threshold unlimited")
        assert text.startswith(f"{record['dtype']}{record['shape']} cpu"), (expression, text)
        if record["values"]:
            assert_same_values(text, record["values"])
        if with_p and re.fullmatch(r"\w+", expression):
            shown = console(f"p {expression}")
            assert console.tensor(f"print {expression}") in shown, (expression, shown)
