"""`tensor print`, `info`, `set`, `show` and `reset`, with the same text in both debuggers."""

import random
import re

import numpy as np
import pytest
from harness import cores, programs
from harness.console import Console
from harness.text import values_of


@pytest.fixture(scope="module")
def console(debugger):
    with Console(debugger, programs.build("buffers.cpp")) as console:
        yield console.run_to("main")


TWO_BY_THREE = "float32[2, 3] cpu\n[[0., 1., 2.],\n [3., 4., 5.]]"


@pytest.mark.parametrize(
    "line",
    [
        "floats --shape 2,3",
        "floats --shape 2x3",
        "floats --shape (2, 3)",
        "floats --shape 2, 3",
        "floats --SHAPE=[rows,cols]",
        '--shape "rows, rows + 1"   flat',
        "opaque --shape 2,3 --dtype float",
        "address --shape 2,3 --dtype torch.Float32 --device CPU",
        '"floats + 1 - 1" --shape 2,3',
        "(float*) opaque --shape 2,3",
        '"floats + 0"[:2] --shape 4,3',
        "table[0] --shape 2,3",
        "&floats[0] --shape 2,3 --strides 3,1",
        "flat[:2] --shape 8,3",
    ],
)
def test_a_buffer_as_people_type_it(console, line):
    assert console.tensor(f"print {line}") == TWO_BY_THREE


def test_containers_know_their_shape(console):
    assert console.tensor("print grid") == "int32[2, 3] cpu\n[[1, 2, 3],\n [4, 5, 6]]"
    assert console.tensor("print grid[back][rows]") == "int32[] cpu\n6"
    assert console.tensor("print shorts[::-2]") == "int16[2] cpu\n[-4, -2]"
    assert console.tensor("print part") == "float32[3] cpu\n[2., 3., 4.]"
    assert console.tensor("print waves") == "complex128[2] cpu\n[1.+2.j, 3.-4.j]"
    assert console.tensor("print brain_bits --dtype bf16") == "bfloat16[2] cpu\n[ 1.0000, -2.5000]"
    assert (
        console.tensor("print table[1] --shape 2,2 --strides 0,-3")
        == "float32[2, 2] cpu\n[[10.,  7.],\n [10.,  7.]]"
    )


def test_subscripts_agree_with_numpy(console):
    rng = random.Random(1)
    array = np.arange(24).reshape(2, 3, 4)

    def entry():
        start, stop = (rng.choice(["", rng.randint(-5, 5)]) for _ in range(2))
        step = rng.choice(["", 1, 2, 3, -1, -2])
        return rng.choice([rng.randint(-2, 1), f"{start}:{stop}:{step}", f"{start}:{stop}", "None"])

    for _ in range(150):
        entries = [entry() for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.3:
            entries.insert(rng.randint(0, len(entries)), "...")
        subscript = ", ".join(map(str, entries))
        expected = eval(f"array[{subscript}]", {"array": array})
        text = console.tensor(f"print flat[{subscript}] --shape 2,3,4")
        assert text.startswith(f"float32{list(expected.shape)} cpu\n"), subscript
        assert values_of(text) == list(expected.flat), subscript


def test_options_given_here_last_for_this_call(console):
    for options in [
        "--threshold 3 --edgeitems 1 --sci-mode True --precision=1",
        "threshold=3 edgeitems=1 sci_mode=ON precision=1",
    ]:
        assert console.tensor(f"print flat {options}") == "float32[24] cpu\n[0.0e+00, ..., 2.3e+01]"
    assert console.tensor("print part --style torch") == "float32[3] cpu\ntensor([2., 3., 4.])"
    assert "..." not in console.tensor("print flat")


@pytest.mark.parametrize(
    "line, message",
    [
        ("print", "expected a tensor, found nothing"),
        ("print matrix[0, 7]", "index 7 is out of range: axis 1 of float32[4, 6] takes -6 to 5"),
        ("print matrix[0, 0, 0]", "too many indices: float32[4, 6] takes at most 2, found 3"),
        ("print matrix[::0]", "the step of '::0' is 0: expected a positive or negative step"),
        ("print matrix[1:2:3:4]", "'1:2:3:4' is not a slice: expected start:stop:step, found 3 colons"),
        ("print matrix[..., ...]", "[..., ...] has '...' 2 times: expected it once at most"),
        ("print matrix[]", "[] has an empty place: expected an index, a slice, '...' or None"),
        ("print matrix[floats[1]]", "'floats[1]': expected an integer, found float"),
        ("print table[2]", "table[2]: index 2 is out of range: the container takes -2 to 1"),
        ("print matrix --shape 3", "matrix: --shape is for pointers and flat containers, found DLTensor, which knows its own"),
        ("print floats", "floats: expected a tensor, found float *: give its shape, as in --shape 3,4"),
        ("print opaque --shape 2", "opaque: expected elements that are numbers, found void: give a dtype, as in --dtype float32"),
        ("print floats --shape", "--shape takes SIZES, found nothing"),
        ("print floats --shape 2,3 --strides 1", "floats: shape [2, 3] needs 2 strides, found 1"),
        ("print floats --shape -2", "floats: [-2] is not a possible shape: expected sizes of 0 or more, with a product under 2^63"),
        ("print floats --shape 2 --device tpu", "floats: --device takes cpu or cuda, found 'tpu'"),
        ("print opaque --as int", "opaque: --as takes a tensor type, such as at::Tensor, found 'int'"),
        ("print flat --shape 5,5", "float32[5, 5] cpu\n<no values: its elements take bytes 0 to 100 of a storage that has 96>"),
        ("print floats --shape 2 --device cuda", "float32[2] cuda\n<no values: the program has not loaded the CUDA driver>"),
        ("print floats --shape 100000000 --strides 0 --threshold inf",
         "float32[100000000] cpu\n<no values: 100000000 elements would be shown, and the limit is 25000000: add a subscript, or lower threshold or edgeitems>"),
        ("set", "expected an option and its value, as in 'tensor set linewidth 120', found nothing"),
        ("set linewidth", "linewidth takes a number of columns (1 or more) or auto, found nothing"),
        ("set precision 99", "precision takes a number of digits (0 to 50) or full, found '99'"),
        ("set sci_mode maybe", "sci_mode takes auto, on or off, found 'maybe'"),
    ],
)  # fmt: skip
def test_errors(console, line, message):
    assert console.tensor(line) == message


def test_errors_that_list_the_choices(console):
    for line, pattern in {
        "print nope": r"cannot evaluate 'nope': (use of undeclared identifier 'nope'|No symbol \"nope\" in current context)",
        "print matrix.dtype": "matrix.dtype: expected a tensor, a pointer, an address or a flat container, found DLDataType",
        "print flat --dtype quad": r"flat: 'quad' is not a dtype: expected bool, int8, .* or \w+",
        "print flat --colour red": r"--colour is not a flag of this command: expected --shape, .* or --\w+",
        "set width 3": r"'width' is not an option: expected linewidth, precision, .* or \w+",
    }.items():
        assert re.fullmatch(pattern, console.tensor(line))


def assert_unreadable_elements_are_marked(console, reason):
    marked = "int32[4] cpu\n[1, 1, ?, ?]\n<elements marked ? are in memory that cannot be read>"
    assert console.tensor("print pages+1022 --shape 4") == marked
    for pointer in ["pages+1024", "unmapped"]:
        assert re.fullmatch(
            rf"int32\[4\] cpu\n<no values: the memory at 0x\w+ {reason}>",
            console.tensor(f"print {pointer} --shape 4"),
        )


def test_unreadable_memory_is_never_zeros(console):
    assert_unreadable_elements_are_marked(console, "cannot be read")


def test_unreadable_memory_in_a_core_is_never_zeros(debugger, tmp_path):
    program = programs.build("buffers.cpp")
    with Console(debugger, program) as console:
        console.open_core(cores.dump(program, tmp_path, "abort")).select_frame("main")
        assert_unreadable_elements_are_marked(console, "is not in the core file")


def test_unreadable_memory_on_a_remote_target_is_never_zeros(remote):
    assert remote.tensor("print floats --shape 2,3") == TWO_BY_THREE
    assert remote.p("matrix").startswith("float32[4, 6] cpu\n[[ 0.,  1.,")
    assert_unreadable_elements_are_marked(remote, "cannot be read")


@pytest.fixture
def remote(debugger):
    with Console(debugger, programs.build("buffers.cpp")) as console, console.served():
        yield console.continue_to("main")


def test_info(console):
    assert re.fullmatch(
        r"float32\[2, 3\] cpu\nlibrary: dlpack\nstrides: \[12, -2\]\noffset: 11\ncontiguous: no\naddress: 0x\w+\nbytes: 24",
        console.tensor("info matrix[1::2, ::-2]"),
    )


def test_set_show_and_reset(console):
    for line in ["linewidth=100", "threshold inf", "SCI-MODE OFF", "precision = full"]:
        assert console.tensor(f"set {line}") == ""
    assert console.tensor("show").startswith(
        "linewidth: 100\nprecision: full\nthreshold: unlimited\nedgeitems: 3\nsci_mode: off\nstyle: plain\n"
    )
    console.tensor("set edgeitems 1 precision bad")
    assert console.tensor("show edgeitems") == "edgeitems: 3"
    console.tensor("reset linewidth")
    assert console.tensor("show linewidth precision") == "linewidth: 80\nprecision: full"
    console.tensor("reset")
    assert console.tensor("show precision") == "precision: 4"


def test_linewidth_can_follow_the_terminal(console):
    console.either("settings set term-width 30", "set width 30")
    lines = console.tensor("print flat --linewidth auto").splitlines()
    console.either("settings set term-width 80", "set width 0")
    assert lines[1] == "[ 0.,  1.,  2.,  3.,  4.,  5.,"


def test_help(console):
    assert "Print a tensor, a slice of one, or a buffer as one." in console("help tensor")
    for command in ["print", "info", "set", "show", "reset"]:
        assert f"Example: tensor {command}" in console(f"help tensor {command}")
    assert "--shape SIZES" in console("help tensor print")
    assert "threshold: a number of elements (0 or more) or unlimited" in console("help tensor set")
