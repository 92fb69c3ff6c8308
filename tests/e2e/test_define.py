"""`tensor define`, with the example of the manual and with the mistakes that people make."""

import re

import pytest
from harness import ROOT, element_oracle, programs
from harness.console import Console
from harness.programs import CLANG, GCC

EXAMPLE = ROOT / "docs/own-types.toml"
DEFINED = "defined demo::Matrix, demo::Tile, demo::Tensor, demo::Field, demo::Field<bool>"
MATRIX = "float32[2, 3] cpu\n[[1., 2., 3.],\n [4., 5., 6.]]"
IMAGE = '[[type]]\nname = "Image"\ndata = "pixels"\n'


@pytest.fixture(
    scope="module", params=element_oracle.builds([(GCC, "libstdc++")], [(CLANG, "libc++")])
)
def console(debugger, request):
    compiler, library = request.param
    flags = element_oracle.standard_library(library)
    program = programs.build("own_types.cpp", *flags, compiler=compiler)
    with element_oracle.stopped(debugger, program) as console:
        assert console.tensor(f"define {EXAMPLE}") == DEFINED
        yield console


@pytest.fixture
def define(console, tmp_path):
    """Gives the reply to a file with this text, with the file as FILE."""
    path = tmp_path / "my types.toml"

    def define(text, then=None):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        reply = console.tensor(f'define "{path}"')
        return (console.tensor(then) if then else reply).replace(str(path), "FILE")

    return define


def test_the_manual_shows_the_tested_types_and_file():
    manual = (ROOT / "docs/own-types.md").read_text()
    source = (programs.SOURCES / "own_types.cpp").read_text()
    assert manual.partition("```cpp\n")[2].partition("```")[0] in source
    assert f"```toml\n{EXAMPLE.read_text().partition(chr(10))[2]}```" in manual


def test_the_example(console):
    element_oracle.assert_agrees(console, 6)
    assert console.p("weights") == MATRIX
    assert "float32[2, 3] [[1, 2, 3], [4, 5, 6]]" in console.p("layers")
    assert console.tensor("print layers[0][:, -1]") == "float32[2] cpu\n[3., 6.]"
    assert f"\ndefinition: {EXAMPLE}:5" in console.tensor("info matrix")


def test_objects_that_are_not_what_was_defined(console):
    assert console.p("too_big") == (
        "float32[2, 4] cpu\n<no values: its elements take bytes 0 to 32 of a storage that has 24>"
    )
    assert console.p("moved_from") == f"<{EXAMPLE}:17: null pointer>"
    assert console.p("unknown_type") == (
        f"<{EXAMPLE}:23: expected one of 0, 1, 2 in the member, found 9: add it to the values>"
    )
    assert console.p("too_many_axes") == "<it has 5 axes, and its shape has only 4 sizes>"


def test_pointers_bytes_and_a_later_definition(define):
    rest = 'shape = "size"\nrank = 2\ndtype = "u16"\nstrides = ["pitch", 2]\nstride_unit = "bytes"'
    assert define(IMAGE + rest, "print image") == "uint16[2, 2] cpu\n[[1, 2],\n [3, 4]]"
    assert (
        define(IMAGE + 'shape = ["size[1]"]\noffset = 4', "print image") == "uint8[2] cpu\n[9, 9]"
    )
    assert define(IMAGE + 'shape = [1]\ndevice = "other"', "print image") == (
        "uint8[1] other\n<no values: tensorpeek does not read other memory>"
    )


FORMAT_1 = """format = 1
[[type]]
name = "demo::Tile"
data = "cells"
rank = "0x2"
shape = [" <2> ", "<1>", -1]
offset = "+0"
"""


def test_format_1_keeps_its_meaning(console, define):
    assert define(FORMAT_1, "print tile[1]") == "float64[2] cpu\n[3., 4.]"
    assert console.tensor(f"define {EXAMPLE}") == DEFINED


def test_arithmetic(define):
    def shape_of(formula):
        reply = define(IMAGE + f'shape = ["{formula}"]', "print image")
        return reply.partition(" cpu")[0].removeprefix("uint8")

    pitch, size = 6, [2, 2]
    for formula, value in {
        "pitch-1": pitch - 1,
        "pitch - size[0] - 1": pitch - size[0] - 1,
        "1 + pitch / size[1] * 2": 1 + pitch // size[1] * 2,
        "(pitch + 7) / 8": (pitch + 7) // 8,
        "pitch % 4 * -(1 - size[0])": pitch % 4 * -(1 - size[0]),
        "4 + -pitch / 4": 3,  # C++ rounds towards 0.
    }.items():
        assert shape_of(formula) == f"[{value}]", formula
    assert shape_of("4 / (pitch - 6)") == "image: FILE:4: it divides by 0"
    assert shape_of("pitch * 0x4000000000000000") == (
        "image: FILE:4: 6 * 4611686018427387904 does not fit in 64 bits"
    )
    assert "[-1] is not a possible shape" in shape_of("5 - pitch")


def test_the_closest_specialisation_applies(any_debugger, tmp_path):
    def define(*names_and_shapes):
        (tmp_path / "s.toml").write_text(
            "".join(
                f'[[type]]\nname = "{name}"\ndata = "cells"\nshape = {shape}\n'
                for name, shape in names_and_shapes
            )
        )
        assert console.tensor(f"define {tmp_path}/s.toml").startswith("defined ")
        return [console.p(name).partition(" cpu")[0] for name in ("square", "single")]

    with Console(any_debugger, programs.build("own_types.cpp")) as console:
        console.run_to("main")
        square, single = define(("Square< std::int64_t >", [4]))
        assert square == "int64[4]" and "cells" in single
        assert define(("Square", [1])) == ["int64[4]", "float32[1]"]
        assert define(("Square<*, *, 1>", [])) == ["int64[4]", "float32[]"]
        assert define(("Square<long, *, 2u>", [2, 2]), ("Square<*, *, 2>", [3])) == [
            "int64[2, 2]",
            "float32[]",
        ]

        # Either spelling may be the debugger's. The other must not pass for a mismatch.
        by_name, by_number = "Square<long, Order::by_column, 2>", "Square<long, 1, 2>"
        first = define((by_name, [1, 4]))[0]
        assert first == "int64[1, 4]" or "cannot tell whether Order::by_column is (Order)1" in first
        assert define((by_number, [1, 4]))[0] == "int64[1, 4]"


def test_through_a_polymorphic_base(console, define):
    define('[[type]]\nname = "Constant"\ndata = "values"\nshape = ["size"]')
    console.either("settings set target.prefer-dynamic-value no-run-target", "set print object on")
    for expression in ["node", "*node", "reference"]:
        shown = console.either(f"frame variable {expression}", f"print {expression}")
        assert re.search(r"float32\[2\]( cpu\n\[7., 8.\]| \[7, 8\])", shown), shown


def test_as_windows_and_people_write_it(define):
    text = '\ufeffFormat = 1\r\n[Type]\r\nNAME = "struct Image"\r\nData = " pixels "\r\n'
    text += 'Shape = [2, "2"]\r\nOrder = "Column-Major"\r\nDType = "UINT8"\r\nDevice = "CPU"\r\n'
    assert define(text, "print image") == "uint8[2, 2] cpu\n[[1, 2],\n [0, 0]]"


NO_INTEGER = (
    "FILE:4: expected an integer such as rows + 2, <1> or values.size(), found '{}'; "
    "no other function is known, and none is called"
)
MISTAKES = {
    IMAGE + 'shape = ["width"]': "FILE:4: Image has no member width: found pixels, size, pitch",
    '[[type]]\nname = "demo::Tensor"\ndata = "impl.storage.ptr"\nshape = []': (
        "FILE:3: demo::Storage has no member ptr: found bytes, on_gpu"
    ),
    '[[type]]\nname = "Alias"\ndata = "impl"\nshape = []': (
        "FILE:2: Alias is another name for demo::Tensor: define that"
    ),
    IMAGE + 'shape = ["rows()"]': NO_INTEGER.format("rows()"),
    IMAGE + 'shape = ["pitch +"]': NO_INTEGER.format("pitch +"),
    IMAGE + 'shape = ["(pitch"]': NO_INTEGER.format("(pitch"),
    IMAGE + f'shape = ["{"(" * 5000}"]': "FILE:4: expected at most 32 levels of parentheses",
    IMAGE + 'shape = ["pitch / (2 - 2)"]': "FILE:4: it divides by 0",
    IMAGE + 'shape = ["2 - 3"]': "FILE:4: expected a size of 0 or more, found -1",
    IMAGE + 'shape = "pitch + 1"': (
        "FILE:4: expected a list or the path of one, found one integer: put it in [ ]"
    ),
    IMAGE
    + "shape = [2]\nrank = 2": "FILE:4: expected as many entries in shape as axes (2), found 1",
    IMAGE + "shape = [2]\nstrides = [1, 1]": (
        "FILE:5: expected as many entries in strides as axes (1), found 2"
    ),
    IMAGE + 'shape = "size"': "FILE:4: a pointer does not say how many axes there are: add rank",
    IMAGE + 'shape = ["pitch.size()"]': (
        "FILE:4: expected an array or a container, found unsigned long"
    ),
    IMAGE + 'shape = ["<0>"]': "FILE:4: expected an integer as template argument 0 of Image",
    IMAGE + 'shape = []\ndtype = "<0>"': (
        "FILE:5: expected a type of number as template argument 0 of Image"
    ),
    IMAGE + 'shape = []\ndtype = { member = "pitch", values = {} }': (
        "FILE:5: expected at least one value, found none"
    ),
    '[[type]]\nname = "Image"\ndata = "pitch"\nshape = []': (
        "FILE:3: expected a pointer, an array or a container, found unsigned long"
    ),
    '[[type]]\nname = "demo::Storage"\ndata = "bytes"\nshape = []': (
        "FILE:3: expected elements that are numbers, found void: add dtype"
    ),
    '[[type]]\nname = "Constant"\ndata = "values"\nshape = ["values[0]"]': (
        "FILE:4: expected an integer, found float"
    ),
    '[[type]]\nname = "demo::Matrix<Node>"\ndata = "values"\nshape = []\n' * 2: (
        "FILE:6: demo::Matrix<Node> is defined twice"
    ),
    '[[type]]\nname = "demo::Matrix<Alias>"\ndata = "values"\nshape = []': (
        "FILE:2: Alias is another name for demo::Tensor: write that"
    ),
    'format = 2\n[[type]]\nname = "demo::Tile"\ndata = "cell"\nshape = [6]': (
        "FILE:4: demo::Tile has no member cell: found cells"
    ),
    IMAGE + "sizes = [1]": (
        "FILE:4: 'sizes' is not a key here: expected name, data, shape, rank, strides, "
        "stride_unit, order, offset, offset_unit, dtype or device"
    ),
    IMAGE: "FILE:1: expected the key shape in this table, found none",
    IMAGE + "shape = [1.5]": (
        "FILE:4: expected an integer, or a path of members in quotes, found a TOML floating-point"
    ),
    IMAGE + 'shape = []\norder = "F"': "FILE:5: expected row_major or column_major, found 'F'",
    IMAGE + 'shape = []\ndevice = "cdua"': "FILE:5: expected cpu, cuda or other, found 'cdua'",
    2 * (IMAGE + "shape = []\n"): "FILE:6: Image is defined twice",
    '[[type]]\nname = "demo::Matrix<float"': (
        "FILE:2: expected the name of a class, such as demo::Tile or demo::Tile<float, *, 4>, "
        "found 'demo::Matrix<float'"
    ),
    "format = 3\nnovelty = 1": "FILE:1: expected format 2 or older, found 3: update tensorpeek",
    "": "FILE: expected a [[type]] table, found none",
}


def test_a_mistake_names_its_line(console, define):
    for text, message in MISTAKES.items():
        assert define(text) == message
    assert define(IMAGE + "shape = size").startswith("FILE:4: expected TOML in UTF-8: ")
    assert define(IMAGE.encode("utf-16")).startswith("FILE:1: expected TOML in UTF-8: ")
    assert define("[\n").startswith("FILE:1: expected TOML in UTF-8: ")
    assert console.tensor("define /no/such.toml") == (
        "cannot read /no/such.toml: No such file or directory"
    )
    assert console.p("tensor").startswith("int64[2, 3] cpu\n")


def test_in_format_1_a_mistake_in_a_template_shows_with_the_value(console, define):
    text = '[[type]]\nname = "demo::Tile"\ndata = "cell"\nshape = [6]'
    assert define(text, "print tile") == "tile: FILE:3: demo::Tile has no member cell: found cells"
    assert console.tensor(f"define {EXAMPLE}") == DEFINED


def test_each_debugger_takes_up_a_definition(any_debugger):
    with Console(any_debugger, programs.build("own_types.cpp")) as console:
        console.run_to("main")
        assert "rows = 2" in console.p("matrix")
        assert console.tensor(f"define {EXAMPLE}") == DEFINED
        assert console.p("matrix") == MATRIX
        console.either(
            "type category disable tensorpeek-defined",
            "disable pretty-printer global tensorpeek;defined",
        )
        assert "rows = 2" in console.p("matrix")


def test_c_structs_defined_before_the_program_runs(debugger, tmp_path):
    (tmp_path / "c.toml").write_text(
        '[[type]]\nname = "Vector"\ndata = "data"\nshape = ["n"]\n'
        '[[type]]\nname = "struct grid"\ndata = "cells"\nshape = [2, 2]\n'
    )
    with Console(debugger, programs.build("own_types.c", "-std=c17", compiler="gcc")) as console:
        assert console.tensor(f"define {tmp_path}/c.toml") == "defined Vector, grid"
        console.run_to("main")
        assert "n = 3" in console.p("other")
        assert console.p("vector") == "float32[3] cpu\n[1., 2., 3.]"
        assert console.p("grid") == "int32[2, 2] cpu\n[[1, 2],\n [3, 4]]"


def test_a_size_from_members_is_never_taken_for_fixed(define):
    text = 'format = 2\n[[type]]\nname = "Window"\ndata = "values"\nshape = ["high - low + 1"]\n'
    assert define(text, "print windows[1]") == "float32[3] cpu\n[5., 6., 7.]"
    assert "windows[0]" in define(text, "print windows")
