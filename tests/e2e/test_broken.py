"""Tensors that the program has broken, in a debugger whose memory and time are capped."""

import re

import pytest
from harness import broken, debuggers, limits, programs
from harness.arena import QuietConsole
from harness.panes import Dap, Mi

SOUND = "float32[2, 3] cpu\n[[0., 1., 2.],\n [3., 4., 5.]]"
DEAD = (
    "not a live tensor: * holds no TensorImpl, so it is freed, overwritten or not constructed yet"
)
IMPOSSIBLE = "[*] is not a possible shape: expected sizes of 0 or more, with a product under 2^63"
NO_MAT = "expected a cv::Mat, whose flags start with 0x42ff, found *"
NO_VECTOR = "corrupt vector: its elements end at *, and its storage at *"
ESCAPES = (
    "float32[2, 3] cpu\n<no values: its elements take bytes 0 to 4012 of a storage that has 24>"
)
MARKED = "\n<elements marked ? are in memory that cannot be read>"

# By the name of a variable, or else by its state. `*` stands for any text within a line.
EXPECTED = {
    "sound": SOUND,
    "later": "not constructed yet",
    "moved_tensor": "undefined tensor",
    "moved_matrix": "float32[0, 0] cpu\n[]",
    "moved_mat": "uint8[0, 0] cpu\n[]",
    "moved_batch[0]": "index 0 is out of range: the container is empty",
    "destroyed": DEAD,
    "destroyed_matrix": "float32[2, 3] cpu\n<no values: its elements are in memory that has been freed>",
    "destroyed_batch[0]": "already destroyed: it is in memory that has been freed",
    "destroyed_mat": "float32[0, 0] cpu\n[]",
    "overwritten_tensor": DEAD,
    "overwritten_matrix": IMPOSSIBLE,
    "overwritten_mat": NO_MAT,
    "overwritten_batch[0]": NO_VECTOR,
    "cleared_tensor": DEAD,
    "cleared_mat": NO_MAT,
    "negative_matrix": IMPOSSIBLE,
    "nowhere": "the 8 bytes at 0x100* cannot be read",
    "overflowing_tensor": "corrupt tensor: its shape is [1099511627776, 1099511627776], but it counts 6 elements",
    "overflowing_matrix": IMPOSSIBLE,
    "overflowing_mat": "float32[2147483647, 2147483647] cpu\n<no values: its elements take bytes 0 to * of a storage that has 24>",
    "overflowing_batch[0]": NO_VECTOR,
    "escaping": ESCAPES,
    "escaping_matrix": "float32[2, 3] cpu\n<no values: strides [1, *] from offset 0 reach beyond any address>",
    "halved": "float32[2, 3] cpu\n[[1., 1., 1.],\n [ ?,  ?,  ?]]" + MARKED,
    "endless_matrix": "float32[1099511627776] cpu\n[1., 1., 1., ...,  ?,  ?,  ?]" + MARKED,
}


def expected(operand):
    return EXPECTED.get(operand) or EXPECTED[operand.partition("_")[0]]


def matches(text, pattern):
    return re.fullmatch(re.escape(pattern).replace(r"\*", ".*"), text)


def printed(console, operand):
    return console.tensor(f"print {operand}").removeprefix(f"{operand}: ")


def stopped(debugger, program):
    console = QuietConsole(debugger, program).run_to("main")
    limits.cap_memory(console.process.pid)
    return console


@pytest.fixture(scope="module")
def console(debugger):
    with stopped(debugger, broken.build()) as console:
        yield console


@pytest.mark.parametrize("operand", broken.operands())
def test_each_command_answers_and_the_next_works(console, operand, tmp_path):
    text = printed(console, operand)
    assert matches(text, expected(operand)), text
    has_header = "\n" in text
    if operand.endswith("[0]"):  # `p` of a vector is the debugger's own
        console(f"p {operand[:-3]}")
    else:
        assert console.p(operand) == (text if has_header else f"<{text}>")

    first_line = text.partition("\n")[0]
    assert console.tensor(f"info {operand}").removeprefix(f"{operand}: ").startswith(first_line)
    reason = text.partition("<no values: ")[2][:-1] if has_header else f"{operand}: {text}"
    for command in broken.reading_commands(operand, tmp_path):
        reply = console(f"tensor {command}", timeout=20).removeprefix("error: ")
        if reason:
            assert reply == reason, command
        elif "?" in text:
            assert re.search("cannot be read|unreadable: 3|would take 4.0 TiB", reply), command
        else:
            assert re.search(r"\w+\[\d, \d\]|0 of [06]", reply), command
    assert any(tmp_path.iterdir()) == (not reason and "?" not in text)
    assert console.p("sound_tensor") == SOUND


def test_list(console):
    rows = dict(line.split(None, 1) for line in console.tensor("list").splitlines())
    for operand in broken.operands():
        header, newline, _ = expected(operand).partition("\n")
        row = rows.get(operand) or rows.get(operand.removesuffix("[0]"))
        if operand != "moved_batch[0]":
            assert matches(row, header.replace(" cpu", "*cpu*") if newline else f"<{header}>"), row
    assert "bytes: 2^63 or more\n" in console.tensor("info overflowing_mat")
    assert re.search(r"^cpu: \d+ tensors in \d+ storages", console.tensor("list --all"), re.M)


@pytest.mark.parametrize("name, protocol", [("lldb", Dap), ("gdb-18.1", Dap), ("gdb", Mi)])
def test_panes(name, protocol):
    with protocol(debuggers.find(name), broken.build(), "main") as pane:
        limits.cap_memory(pane.process.pid)
        variables = pane.locals()
        for operand in broken.operands():
            if operand.endswith("[0]"):
                continue
            row = variables[operand]
            children = pane.values(row) if row.handle else {}
            text = row.value
            header, newline, _ = expected(operand).partition("\n")
            wanted = header.replace(" cpu", " *") if newline else f"<{header}>"
            assert matches(text, f"*{wanted}") and len(children) < 300, (operand, text)
            if operand.startswith("halved"):
                assert text == "float32[2, 3] [[1, 1, 1], [?, ?, ?]]"
                lost = pane.values(pane.at(row, "[1]"))["[0]"]
                assert lost == "<no values: the memory at 0x200000001000 cannot be read>"


@pytest.mark.parametrize(
    "compiler", [programs.GCC, pytest.param(programs.CLANG, marks=pytest.mark.matrix)]
)
def test_optimized_code(debugger, compiler):
    whole = ["-fno-reorder-blocks-and-partition"] * (debugger.is_lldb and compiler == programs.GCC)
    with stopped(debugger, broken.build("-O2", *whole, compiler=compiler)) as console:
        described = set()
        for operand in broken.operands():
            text = printed(console, operand)
            described |= {operand} if text != "optimized out" else set()
            assert text == "optimized out" or matches(text, expected(operand)), (operand, text)
            shown = console(f"p {operand.removesuffix('[0]')}")
            if "] cpu" in shown:
                assert shown.endswith(text), (operand, shown)
        # Clang's debug information lacks more than half of these variables, in whole or in part.
        share = 1 / 2 if compiler == programs.GCC else 1 / 3
        assert len(described) > len(broken.operands()) * share, described
        assert console.p("sound_matrix") == SOUND


def test_a_function_that_gcc_has_split():
    """LLDB 19 then looks for its variables in the wrong place, where GDB does not."""
    with stopped(debuggers.find("lldb"), broken.build("-O2")) as console:
        assert console.p("sound_matrix") in (SOUND, "<optimized out>")
        for operand in broken.operands():
            text = printed(console, operand)
            assert text == "optimized out" or matches(text, expected(operand)), (operand, text)


@pytest.mark.matrix
def test_a_core_cut_in_the_heap(debugger, tmp_path):
    with QuietConsole(debugger, broken.build()) as console:
        console.open_core(broken.core_cut_in_the_heap(tmp_path)).select_frame("main")
        limits.cap_memory(console.process.pid)
        for operand in broken.operands():
            text = printed(console, operand)
            is_lost = re.search(r"0x\w+ (cannot be read|is not in the core file)>?$", text)
            assert is_lost or matches(text, expected(operand)), (operand, text)
        assert printed(console, "sound_mat").endswith("is not in the core file>")
        assert printed(console, "halved_tensor").endswith("is not in the core file")
