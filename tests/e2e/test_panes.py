"""Variable panes, through real protocol clients, on each version of each debugger."""

import re

import pytest
from harness import debuggers, libtorch, stand_in
from harness.panes import Dap, Mi

X = "float32[2, 3] [[0.5, -1.25, 3], [4.1, nan, 6]]"
X_FULL = "float32[2, 3] cpu\n[[ 0.5000, -1.2500,  3.0000],\n [ 4.1000,     nan,  6.0000]]"


def clients(names, marks=()):
    for name in names:
        if name not in ("gdb", "gdb-12.1"):  # DAP came with GDB 14
            yield pytest.param((name, Dap), id=f"{name}-dap", marks=marks)
        if "gdb" in name:
            yield pytest.param((name, Mi), id=f"{name}-mi", marks=marks)


@pytest.fixture(
    scope="module",
    params=[
        *clients(debuggers.INSTALLED),
        *clients(debuggers.OLDEST_AND_NEWEST, pytest.mark.full),
        *clients(debuggers.BETWEEN, pytest.mark.matrix),
    ],
)
def client(request):
    name, protocol = request.param
    return debuggers.find(name), protocol


@pytest.fixture(scope="module")
def pane(client):
    debugger, protocol = client
    with protocol(debugger, libtorch.build("torch_frames.cpp"), "main") as pane:
        yield pane


def text(pane, row):
    """Before 14, GDB/MI has no text for a value with children, so the first child carries it."""
    return pane.children(row)["summary"].value if row.value == "{...}" else row.value


def rows(pane, row):
    return {
        name: text(pane, child)
        for name, child in pane.children(row).items()
        if name.startswith("[")
    }


def test_one_line_in_variables_watch_and_hover(pane, client):
    variables = pane.locals()
    assert text(pane, variables["x"]) == X
    assert text(pane, variables["weight"]) == "float32[2] [1, 2] requires_grad"
    assert text(pane, variables["undefined"]) == "<undefined tensor>"
    assert text(pane, variables["result"]) == "<not constructed yet>"
    assert text(pane, variables["reference"]).endswith(X)
    assert text(pane, pane.watch("layer.weight")) == X
    hover = text(pane, pane.watch("layer.weight", "hover"))
    if pane.is_lldb and client[0].version == 18:  # which fills a hover as it does its console
        assert hover.endswith(X_FULL)
    else:
        assert hover == X


def test_full_form_in_the_console_does_not_leak_into_the_pane(pane, client):
    assert X_FULL in pane.command("p x")
    assert X_FULL in pane.command("tensor print x")
    assert text(pane, pane.locals()["x"]) == X
    if pane.is_lldb and client[0].version >= 18:  # before, a bare expression is sent as a watch is
        assert X_FULL in pane.watch("x", "repl").value
        assert X_FULL in pane.watch("tensor print x", "repl").value
        assert "abbreviation" not in pane.command("help tensor")
        assert X_FULL in pane.watch("layer.weight", "repl").value
        assert f"weight = {X}" in pane.watch("layer", "repl").value


def test_rows_then_elements(pane):
    assert rows(pane, pane.watch("x")) == {"[0]": "[0.5, -1.25, 3]", "[1]": "[4.1, nan, 6]"}
    assert rows(pane, pane.at(pane.watch("transposed"), "[2]")) == {"[0]": "3", "[1]": "6"}
    assert rows(pane, pane.at(pane.watch("sliced"), "[1]")) == {"[0]": "17", "[1]": "19"}
    assert rows(pane, pane.at(pane.watch("brain"), "[0]")) == {"[0]": "0.5", "[1]": "4.09375"}
    assert rows(pane, pane.watch("negated")) == {"[0]": "-1", "[1]": "-2", "[2]": "-3"}
    assert rows(pane, pane.watch("conjugated"))["[1]"] == "1-2j"
    assert rows(pane, pane.watch("pointer"))["[1]"] == "[4.1, nan, 6]"


@pytest.mark.full  # Debian 12's libtorch has no float8.
def test_float8_elements(pane):
    assert rows(pane, pane.watch("eight")) == {"[0]": "52", "[1]": "-0.5"}


def test_grad_and_raw_members_come_last(pane):
    children = pane.children(pane.watch("weight"))
    assert list(children)[-3:] == ["[1]", "grad", "impl_"]
    assert text(pane, children["grad"]) == "float32[2] [2, 4]"
    assert rows(pane, children["grad"]) == {"[0]": "2", "[1]": "4"}


def test_a_long_axis_is_grouped(pane):
    row, wanted = pane.watch("line", "hover"), 654321
    while row.name != f"[{wanted}]":
        children = pane.children(row)
        assert len(children) < 300
        spans = {
            name: [int(n) for n in re.findall(r"\d+", name)]
            for name in children
            if name.startswith("[")
        }
        row = children[next(name for name, span in spans.items() if span[0] <= wanted <= span[-1])]
    assert row.value == "654321"
    assert text(pane, pane.at(pane.watch("line"), "[20..19999]")).startswith(
        "from 20: [20, 21, 22, "
    )
    assert len(pane.children(pane.watch("huge"))) < 100


def test_follows_options_edits_and_steps(pane):
    pane.command("tensor set precision 1")
    assert text(pane, pane.locals()["x"]) == "float32[2, 3] [[0.5, -1.2, 3], [4.1, nan, 6]]"
    pane.command("tensor reset")
    pane.assign(pane.at(pane.watch("transposed"), "[1]", "[1]"), "5")
    assert text(pane, pane.locals()["x"]) == "float32[2, 3] [[0.5, -1.25, 3], [4.1, 5, 6]]"

    held = pane.watch("x")
    second_row = pane.at(held, "[1]")
    assert text(pane, second_row) == "[4.1, 5, 6]"
    for _ in range(2):
        pane.step()
    assert rows(pane, pane.watch("x")) == {"[0]": "[1.5, -0.25, 4]", "[1]": "[5.1, 6, 7]"}
    if isinstance(pane, Mi):  # which keeps its variables from stop to stop
        changes = pane.changes()
        assert "[5.1, 6, 7]" in (
            changes.get(second_row.key),
            changes.get(f"{second_row.key}.summary"),
        )


def test_follows_a_change_of_shape(pane):
    held = pane.watch("weight")
    assert len(rows(pane, held)) == 2
    pane.step()
    if isinstance(pane, Mi):
        assert f"{held.key}.grad" not in pane.changes()
    else:
        held = pane.watch("weight")
    assert rows(pane, held) == {f"[{i}]": "1" for i in range(4)}


@pytest.mark.full
@pytest.mark.parametrize("device_reads", ["explicit", "always"])
@pytest.mark.except_for("cuda-gdb")  # which does not use the stand-in driver
def test_device_tensors(client, device_reads):
    debugger, protocol = client
    with protocol(debugger, stand_in.program(), "look", stand_in.arguments("idle")) as pane:
        pane.command(f"tensor set device_reads {device_reads}")
        variables = pane.locals()
        if device_reads == "explicit":
            assert pane.watch("driver->calls").value == "0"
            assert (
                text(pane, variables["x"])
                == "float32[2, 3] cuda:0 <no values: print or expand it to copy them>"
            )
        else:
            assert text(pane, variables["x"]) == "float32[2, 3] cuda:0 [[1, 2, 3], [4, 5, 6]]"
        assert rows(pane, variables["x"]) == {"[0]": "[1, 2, 3]", "[1]": "[4, 5, 6]"}
        # References from before the copy still hold, and one copy serves all of a node's rows.
        assert rows(pane, pane.at(variables["second"], "[1]")) == {
            "[0]": "4",
            "[1]": "5",
            "[2]": "6",
        }
        calls = int(pane.watch("driver->calls").value)
        assert len(pane.children(variables["large"])) > 50
        assert int(pane.watch("driver->calls").value) - calls < 120
        pane.step()
        pane.step()
        assert re.search(r"nullptr|0x0+\b", pane.watch("damage").value)
