"""Variable panes, through real protocol clients, on each version of each debugger."""

import json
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


def rows(pane, row):
    return {name: child.value for name, child in pane.children(row).items() if name.startswith("[")}


def test_one_line_in_variables_watch_and_hover(pane, client):
    variables = pane.locals()
    assert variables["x"].value == X
    assert variables["weight"].value == "float32[2] [1, 2] requires_grad"
    assert variables["undefined"].value == "<undefined tensor>"
    assert variables["result"].value == "<not constructed yet>"
    assert variables["reference"].value.endswith(X)
    assert pane.watch("layer.weight").value == X
    hover = pane.watch("layer.weight", "hover").value
    if pane.is_lldb and client[0].version == 18:  # which fills a hover as it does its console
        assert hover.endswith(X_FULL)
    else:
        assert hover == X


def test_full_form_in_the_console_does_not_leak_into_the_pane(pane, client):
    assert X_FULL in pane.command("p x")
    assert X_FULL in pane.command("tensor print x")
    assert pane.locals()["x"].value == X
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
    assert rows(pane, pane.at(pane.watch("brain"), "[0]")) == {"[0]": "0.5", "[1]": "4.0938"}
    assert rows(pane, pane.watch("negated")) == {"[0]": "-1", "[1]": "-2", "[2]": "-3"}
    assert rows(pane, pane.watch("conjugated"))["[1]"] == "1-2j"
    assert rows(pane, pane.watch("pointer"))["[1]"] == "[4.1, nan, 6]"


def test_an_index_of_a_pointer_gives_a_tensor_and_not_a_row(pane):
    assert pane.watch("pointer[0]").value == X
    assert pane.watch("batch._M_impl._M_start[1]").value == "float32[2] [1, 2] requires_grad"


@pytest.mark.full  # Debian 12's libtorch has no float8.
def test_float8_elements(pane):
    assert rows(pane, pane.watch("eight")) == {"[0]": "52", "[1]": "-0.5"}


def test_grad_and_raw_members_come_last(pane):
    children = pane.children(pane.watch("weight"))
    assert list(children)[-3:] == ["[1]", "grad", "impl_"]
    assert children["grad"].value == "float32[2] [2, 4]"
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
    assert pane.at(pane.watch("line"), "[20..19999]").value.startswith("from 20: [20, 21, 22, ")
    assert len(pane.children(pane.watch("huge"))) < 100


def test_follows_options_edits_and_steps(pane):
    pane.command("tensor set precision 1")
    assert pane.locals()["x"].value == "float32[2, 3] [[0.5, -1.2, 3], [4.1, nan, 6]]"
    pane.command("tensor reset")
    pane.assign(pane.at(pane.watch("transposed"), "[1]", "[1]"), "5")
    assert pane.locals()["x"].value == "float32[2, 3] [[0.5, -1.25, 3], [4.1, 5, 6]]"

    held = pane.watch("x")
    second_row = pane.at(held, "[1]")
    assert second_row.value == "[4.1, 5, 6]"
    for _ in range(2):
        pane.step()
    assert rows(pane, pane.watch("x")) == {"[0]": "[1.5, -0.25, 4]", "[1]": "[5.1, 6, 7]"}
    if isinstance(pane, Mi):  # which keeps its variables from stop to stop
        assert pane.changes()[second_row.key] == "[5.1, 6, 7]"


def test_follows_a_change_of_shape(pane):
    held = pane.watch("weight")
    assert len(rows(pane, held)) == 2
    pane.step()
    if isinstance(pane, Mi):
        assert f"{held.key}.grad" not in pane.changes()
    else:
        held = pane.watch("weight")
    assert rows(pane, held) == {f"[{i}]": "1" for i in range(4)}


@pytest.fixture(scope="module")
def editor(client):
    debugger, protocol = client
    with protocol(debugger, libtorch.build("torch_panes.cpp"), "main") as pane:
        if not pane.is_lldb:  # conda-forge's GDB does not load libstdc++'s printers.
            pane.command("python import sys; sys.path.append('/usr/share/gcc/python')")
            pane.command("python import libstdcxx.v6 as v6; v6.register_libstdcxx_printers(None)")
        yield pane


def test_an_element_is_written_as_its_row_writes_it(editor):
    def second_row():
        row = editor.at(editor.watch("x"), "[1]")
        return row.value, list(editor.values(row).values())

    assert second_row() == ("[4.1, 5, 6.1235]", ["4.1", "5", "6.1235"])
    editor.command("tensor set precision 2")
    assert second_row() == ("[4.1, 5, 6.12]", ["4.1", "5", "6.12"])
    editor.command("tensor reset")
    assert editor.values(editor.at(editor.watch("uint8"), "[1]")) == {"[0]": "2", "[1]": "3"}
    if not editor.is_lldb:  # The program's own view of the same float is still GDB's.
        own = editor.command("output *(float *) &x[1][0]")
        assert own.startswith("4.0999999")


def test_lists_and_ivalues_show_their_tensors(editor):
    x = editor.watch("x").value
    variables = editor.locals()
    assert variables["tensors"].value == "size=2"
    assert rows(editor, variables["tensors"]) == {"[0]": variables["weight"].value, "[1]": x}
    assert editor.at(variables["tensors"], "[1]", "[0]", "[1]").value == "-1.25"
    assert editor.at(variables["long_list"], "[200..299]", "[299]").value == x
    assert variables["value"].value == x
    assert editor.at(variables["value"], "tensor", "[1]", "[0]").value == "4.1"
    assert "float" not in variables["number"].value
    assert "as_int = 3" in editor.command("p number")
    for name in ("value", "tensors"):
        assert x in editor.command(f"p {name}")


WATCHED = [
    ("x", "[1]"),
    ("x", "[1]", "[0]"),
    ("pointer", "[1]"),
    ("pointer", "[1]", "[1]"),
    ("layer", "weight", "[2]"),
    ("line", "[64000..65999]", "[64300..64399]", "[64321]"),
    ("weight", "grad", "[1]"),
    ("batch", "[1]", "[0]"),
    ("tensors", "[1]", "[0]", "[1]"),
    ("value", "tensor", "[1]"),
    ("float16", "[1]", "[1]"),
    ("complex", "[1]", "[1]", "real"),
]


def numbers_in(text):
    return [round(float(word), 4) for word in re.findall(r"-?[\d.]+", text.split("] [")[-1])]


@pytest.mark.parametrize("path", WATCHED, ids="".join)
def test_a_row_has_an_expression(editor, path):
    first, *names = path
    if isinstance(editor, Mi):
        # MI has no expression for the child of a printer, so an IDE joins the names itself.
        is_plain = first in ("x", "float16")
        joined = f"({first}){''.join(names)}" if is_plain else None
        row = editor.watch(first)
        for name in names:
            children = editor.children(row)
            row = editor.at(children["public"], name) if "public" in children else children[name]
        suffix = "".join(
            n if n[0] == "[" else f".{n}" for n in names if ".." not in n and n != "tensor"
        )
        typed = f'$tensor("{"(*pointer)" if first == "pointer" else first}{suffix}")'
        assert numbers_in(editor.watch(joined or typed).value) == numbers_in(row.value)
        return
    for root in (editor.locals()[first], editor.watch(first)):
        row = editor.at(root, *names)
        watched = editor.watch(row.expression)
        assert numbers_in(watched.value) == numbers_in(row.value), row
        assert "0x" not in row.expression
        if row.handle:
            last = list(editor.children(watched).values())[-1]
            assert last.value == list(editor.children(row).values())[-1].value
            assert numbers_in(editor.watch(last.expression).value) == numbers_in(last.value)


def test_a_range_has_a_right_expression_or_none(editor):
    row = editor.at(editor.watch("line"), "[2000..3999]")
    is_gdbs_dap = isinstance(editor, Dap) and not editor.is_lldb
    assert row.expression == ('$tensor("line[2000:4000]")' if is_gdbs_dap else "")


def edit(pane, name, *names, to):
    """Returns the reply, and the element as the command then reads it."""
    reply = pane.assign(pane.at(pane.watch(name), *names), to)
    operand = name + "".join(n if n[0] == "[" else f".{n}" for n in names if ".." not in n)
    return reply, json.loads(pane.command(f"tensor print {operand} --json").splitlines()[-1])[
        "values"
    ]


@pytest.mark.parametrize(
    "name, typed, stored",
    [
        ("float64", "0.1", 0.1),
        ("float16", "-2.5", -2.5),
        ("bfloat16", "4.1", 4.09375),
        ("int64", "9007199254740993", 9007199254740993),
        ("int8", "-100", -100),
        ("uint8", "200", 200),
        ("boolean", "0", False),
    ],
)
def test_any_dtype_can_be_edited(editor, name, typed, stored):
    before = rows(editor, editor.watch(name))
    reply, read = edit(editor, name, "[1]", "[0]", to=typed)
    assert read == pytest.approx(stored, abs=0, rel=2**-8 if name == "bfloat16" else 0)
    after = rows(editor, editor.watch(name))
    assert after == {"[0]": before["[0]"], "[1]": f"[{reply}, {before['[1]'].split()[-1]}"}


@pytest.mark.full  # Debian 12's libtorch has no float8.
def test_a_float8_can_be_edited(editor):
    assert edit(editor, "float8", "[1]", "[0]", to="-0.5") == ("-0.5", -0.5)


def test_an_element_can_be_edited_again(editor):
    element = editor.at(editor.watch("bfloat16"), "[0]", "[0]")
    for number in ("3", "-0.5", "3", "3"):
        assert editor.assign(element, number) == number
        assert editor.at(editor.watch("bfloat16"), "[0]").value == f"[{number}, 1]"


def test_edits_reach_the_right_element(editor):
    assert edit(editor, "complex", "[1]", "[0]", "imag", to="7") == ("7", 7)
    assert editor.at(editor.watch("complex"), "[1]").value == "[2+7j, 3+0j]"
    assert edit(editor, "line", "[20..1999]", "[20..99]", "[25]", to="-1") == ("-1", -1)
    assert editor.at(editor.watch("line"), "[20..1999]", "[20..99]", "[45]").value == "45"


def test_an_edit_that_cannot_be_stored_changes_nothing(editor):
    def refusal(name, to):
        before = editor.watch(name).value
        try:
            reply = editor.assign(editor.at(editor.watch(name), "[0]", "[1]"), to)
        except AssertionError as error:
            reply = str(error)
        assert editor.watch(name).value == before
        return reply

    is_mi = isinstance(editor, Mi)
    assert ("not editable" if is_mi else "stores one by one") in refusal("negated", "5")
    assert "float16 cannot hold the value" in refusal("float16", "1e9")
    if not is_mi:  # where GDB itself converts the number, as for any `unsigned char`
        assert "300 does not fit in uint8" in refusal("uint8", "300")


def test_an_expression_follows_its_variable(editor):
    expression = editor.at(editor.watch("x"), "[0]", "[2]").expression or "(x)[0][2]"
    editor.step()
    assert editor.watch(expression).value == "4"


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
                variables["x"].value
                == "float32[2, 3] cuda:0 <no values: print or expand it to copy them>"
            )
        else:
            assert variables["x"].value == "float32[2, 3] cuda:0 [[1, 2, 3], [4, 5, 6]]"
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


def test_watches_with_no_address_are_edited_apart(editor):
    if editor.is_lldb:
        first, second = (editor.watch(f"float16.at[{row}]") for row in (0, 1))
    else:
        first, second = (editor.watch(f'$tensor("float16[{row}]")') for row in (0, 1))
    element, before = editor.at(first, "[0]"), editor.values(second)
    editor.assign(element, "7")
    assert numbers_in(editor.command("tensor print float16[:, 0]"))[-2:] == numbers_in(
        f"7 {before['[0]']}"
    )
    editor.assign(element, element.value)
