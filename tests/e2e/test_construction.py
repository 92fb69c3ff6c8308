"""A value is shown between its construction and its destruction, and at no other time."""

import os
import re
import shutil

import pytest
from harness import packages, programs, stepping
from harness.console import Console
from harness.programs import CLANG, GCC

PENDING, DESTROYED = "<not constructed yet>", "<already destroyed>"
SKIPPED = "<may not be constructed: the function can get here without constructing it>"
EIGEN = "-isystem/usr/include/eigen3"


def pair(first, second):
    return f"float64[2] cpu\n[{first}., {second}.]"


@pytest.fixture(scope="module", params=[GCC, CLANG])
def program(request):
    packages.apt("libeigen3-dev")
    return programs.build("construction.cpp", EIGEN, compiler=request.param)


@pytest.fixture
def console(debugger, program):
    with Console(debugger, program) as console:
        yield console.run_to("stop")


def run_until(console, mark, function):
    """To the next call of `stop` with this number."""
    console.select_frame("stop")
    console("continue")
    while console.p("x") != str(mark):
        assert "exited" not in console("continue")
    return console.select_frame(function)


def shown_in_spellings(console):
    """At each stop of the second call: what is shown of each variable, by its name."""
    run_until(console, 0, "spellings")
    run_until(console, 2, "stop")
    stops = []
    while "spellings" in console("bt"):
        console.select_frame("main")("down")
        listing = console.either("frame variable", "info locals")
        stops.append(dict(re.findall(r"(\w+) = (float64.*|<not.*)", listing)))
        console("continue")
    return stops


@pytest.mark.parametrize("source", ["as compiled", "missing", "edited"])
def test_however_a_declaration_is_written(debugger, program, source, tmp_path):
    if source != "as compiled":
        copy = shutil.copy(program.source, tmp_path)
        compiler = CLANG if b"clang version" in program.path.read_bytes() else GCC
        packages.run(compiler, "-g", "-std=c++20", EIGEN, copy, "-o", tmp_path / "program")
        program = programs.Program(tmp_path / "program", program.source)
        text = program.source.read_text().replace("stop(x),\n", "0);\n")
        os.remove(copy) if source == "missing" else (tmp_path / program.source.name).write_text(
            text
        )
    with Console(debugger, program) as console:
        stops = shown_in_spellings(console.run_to("stop"))
    order = [
        "attribute",
        "comment",
        "text",
        "separator",
        "qualified",
        "lambda",
        "branch",
        "macro",
        "chosen",
    ]
    calls = [2, 2, 2, 2, 2, 1, 2, 2, 1]
    finished = [count for count, times in enumerate(calls) for _ in range(times)] + [9, 9]
    assert stops == [
        {name: "float64[2] [2, 2]" if i < count else PENDING for i, name in enumerate(order)}
        for count in finished
    ]


def test_globals_while_they_are_being_constructed(debugger, program):
    with Console(debugger, program) as console:
        assert "float64" not in console.tensor("print early_global")
        assert console.run_to("stop").p("early_global") == pair(1, 2)
        assert console.p("late_global").startswith("<may not be constructed yet: it is all zeros")


def test_statics(console):
    for mark in [10, 11]:
        run_until(console, mark, "statics")
        assert [console.p(name) for name in ["once", "zeros"]] == [PENDING] * 2
        assert console.tensor("print table") == "float32[2] cpu\n[3., 4.]"
        assert "float64" not in console.p("per_thread")
    for mark in [12, 10]:  # which is in the second call
        run_until(console, mark, "statics")
        assert console.p("once") == "float64[2] cpu\n[11.,  6.]" and console.p("zeros") == pair(
            0, 0
        )
        assert console.is_lldb or console.p("per_thread") == pair(7, 8)


def test_members(console):
    def members():
        return [console.p(name) for name in ["first", "bias", "weight"]]

    run_until(console, 21, "Layer::Layer")
    assert members() == [PENDING] * 3
    run_until(console, 23, "Layer::compute")
    assert members() == [pair(21, 21), PENDING, PENDING]
    assert (
        console.select_frame("Layer::Layer").tensor("print this->bias")
        == "this->bias: not constructed yet"
    )
    assert re.search(
        r"this->first +float64.*\nthis->bias +<not constructed yet>", console.tensor("list")
    )
    for mark, function in [(28, "Layer::Layer"), (27, "Layer::~Layer")]:
        run_until(console, mark, function)
        assert members() == [pair(21, 21), pair(23, 21), pair(21, 21)]
    run_until(console, 29, "Layer::~Layer")
    assert members() == [pair(21, 21), pair(23, 21), DESTROYED]


def test_the_end_of_a_scope(console):
    console.continue_to("closing brace")
    assert [console.p("first"), console.p("last")] == [pair(1, 1), pair(2, 2)]
    console.continue_to("stop").select_frame("scope_end")
    assert [console.p("first"), console.p("last")] == [pair(1, 1), DESTROYED]


def test_a_declaration_that_is_skipped(console):
    assert run_until(console, 41, "early_return").p("skipped") in (PENDING, SKIPPED)
    run_until(console, 51, "unwinding")
    assert "float64" not in console.p("after")  # Clang has left the block by now
    assert console.p("before") == pair(3, 3) or re.search(
        "No symbol|undeclared", console.p("before")
    )
    assert run_until(console, 52, "unwinding").p("outer") == pair(1, 2)


def test_a_declaration_that_only_the_next_turn_reaches(console):
    text = run_until(console, 56, "retrying").p("stale")
    assert text in (PENDING, SKIPPED) or re.search("No symbol|undeclared", text)


def test_a_result_that_is_built_in_the_callers_variable(console):
    assert run_until(console, 61, "returned").p("result") == PENDING
    assert run_until(console, 63, "returned").p("result") == pair(61, 61)
    assert console.select_frame("main").p("result") == PENDING


def test_arguments_at_the_first_instruction(console):
    run_until(console, 63, "returned").either("breakpoint delete -f", "delete")
    console.break_on_entry("takes")
    console("continue")
    assert "float64" not in console.p("argument")
    while "float64" not in (text := console.p("argument")):
        console("stepi")
    assert text.endswith("float64[2] cpu\n[90.,  4.]")


def check_stack_arguments(console):
    """Looks at each instruction, and from each call."""
    shown, wrong = set(), []
    console.run_to("main")("stepi")
    while re.search(r"\bmain( ?\(| at )", frames := console("bt")):
        for number, function in re.findall(r"#(\d+).*?[ `](crowded|leaf|aligned) ?\(", frames):
            console.either(f"frame select {number}", f"frame {number}")
            for name in ["referred1", "copied2", "local3"]:
                expected = "float64[4] cpu\n[{0}., {0}., {0}., {0}.]".format(name[-1])
                text = console.tensor(f"print {name}")
                if text == expected:
                    shown.add((function, name))
                elif "\n[" in text:
                    wrong.append(f"{name} = {text} in {frames}")
        console.either("frame select 0\nstepi", "frame 0\nstepi")
    assert wrong == []
    assert len(shown) >= 6  # of 9, as an optimiser drops some


@pytest.mark.parametrize("compiler, level", [(CLANG, "-O0"), (CLANG, "-O2"), (GCC, "-O2")])
def test_arguments_on_the_stack(debugger, compiler, level):
    with Console(
        debugger, programs.build("stack_arguments.cpp", level, compiler=compiler)
    ) as console:
        check_stack_arguments(console)


def test_a_coroutine(console):
    run_until(console, 71, "stop")("up")
    assert "float64" not in console.p("kept")
    run_until(console, 73, "stop")("up")
    text = console.p("kept")  # GCC 12 describes no variable of a coroutine
    assert text == "float64[2] cpu\n[71.,  1.]" or re.search("No symbol|undeclared", text)


COMMANDS = ["next", "continue", "nexti"]
# How many percent of the values that each command comes across were shown right by 0.1.0, which
# checked less. They were measured with GCC 12 and Clang 19.
RELEASED = {
    (GCC, "-O0"): {"gdb": (53, 52, 50), "lldb": (53, 52, 50)},
    (GCC, "-Og"): {"gdb": (52, 52, 50), "lldb": (54, 52, 50)},
    (GCC, "-O2"): {"gdb": (39, 42, 47), "lldb": (45, 42, 49)},
    (GCC, "-O2 -flto"): {"gdb": (31, 35, 37), "lldb": (39, 36, 39)},
    (CLANG, "-O0"): {"gdb": (54, 52, 50), "lldb": (55, 52, 51)},
    (CLANG, "-Og"): {"gdb": (48, 47, 44), "lldb": (48, 47, 44)},
    (CLANG, "-O2"): {"gdb": (43, 42, 48), "lldb": (43, 42, 48)},
    (CLANG, "-O2 -flto"): {"gdb": (43, 42, 48), "lldb": (43, 42, 48)},
}


@pytest.mark.parametrize(
    "command", [*COMMANDS[:2], pytest.param("nexti", marks=pytest.mark.matrix)]
)
@pytest.mark.parametrize("compiler, level", RELEASED)
def test_stepping_shows_nothing_wrong(debugger, compiler, level, command):
    packages.apt("libeigen3-dev")
    # LLDB cannot step through a function that GCC has split.
    whole = ["-fno-reorder-blocks-and-partition"] * (debugger.is_lldb and compiler == GCC)
    program = programs.build("stepped.cpp", EIGEN, *level.split(), *whole, compiler=compiler)
    tally = stepping.walk(debugger, program, command)
    assert tally.wrong == []
    released = RELEASED[compiler, level]["lldb" if debugger.is_lldb else "gdb"][
        COMMANDS.index(command)
    ]
    assert tally["right"] >= 0.8 * released / 100 * tally.total() > 250, tally
