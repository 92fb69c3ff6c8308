"""The tests of construction and of freed memory, on Arm programs."""

from collections.abc import Iterator
from pathlib import Path

import pytest
import test_construction
import test_freed
from harness import arm, debuggers, packages, stepping
from harness.arm import GCC, ArmConsole
from harness.debuggers import Debugger
from harness.programs import CLANG, Program
from test_construction import (  # noqa: F401
    test_a_coroutine,
    test_a_declaration_that_is_skipped,
    test_a_declaration_that_only_the_next_turn_reaches,
    test_a_result_that_is_built_in_the_callers_variable,
    test_arguments_at_the_first_instruction,
    test_members,
    test_the_end_of_a_scope,
)


@pytest.fixture(scope="module", params=debuggers.INSTALLED)
def debugger(request: pytest.FixtureRequest) -> Debugger:
    return arm.debugger(request.param)


def build(name: str, *flags: str, compiler: str = GCC) -> Program:
    packages.apt("libeigen3-dev")
    return arm.build(name, test_construction.EIGEN, *flags, compiler=compiler)


@pytest.fixture(params=[GCC, CLANG])
def console(debugger: Debugger, request: pytest.FixtureRequest) -> Iterator[ArmConsole]:
    with ArmConsole(debugger, build("construction.cpp", compiler=request.param)) as console:
        yield console.run_to("stop")


def test_however_a_declaration_is_written(console: ArmConsole) -> None:
    finished = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 6, 7, 7, 8, 9, 9]
    for shown, count in zip(test_construction.shown_in_spellings(console), finished, strict=True):
        assert (
            sorted(shown.values())
            == [test_construction.PENDING] * (9 - count) + ["float64[2] [2, 2]"] * count
        )


def test_statics(console: ArmConsole) -> None:
    """The compilers give no location for a thread's variable on Arm."""
    for mark, once in [(10, None), (11, None), (12, "[11.,  6.]"), (10, "[11.,  6.]")]:
        test_construction.run_until(console, mark, "statics")
        assert [console.p("once"), console.p("zeros")] == (
            [f"float64[2] cpu\n{once}", test_construction.pair(0, 0)]
            if once
            else [test_construction.PENDING] * 2
        )
        assert console.tensor("print table") == "float32[2] cpu\n[3., 4.]"


@pytest.mark.parametrize("arguments", [[], ["thread"]], ids=["main", "thread"])
def test_freed_memory(debugger: Debugger, arguments: list[str]) -> None:
    with ArmConsole(debugger, build("freed.cpp", arm.FOR_CORES)) as console:
        test_freed.check(console.run_to("main", *arguments))


def test_freed_memory_in_a_core_file(debugger: Debugger, tmp_path: Path) -> None:
    core = arm.dump(build("freed.cpp", arm.FOR_CORES), tmp_path, ABORT=1)
    with ArmConsole(debugger, build("freed.cpp", arm.FOR_CORES)) as console:
        test_freed.check(console.open_core(core).select_frame("look"))
    core.unlink()


def test_a_large_frame(debugger: Debugger) -> None:
    """LLDB 19 looks for these variables in the wrong place."""
    pair = test_construction.pair
    with ArmConsole(debugger, build("large_frame.cpp")) as console:
        console.run_to("large")
        in_frame = {"local": 1, "holder.inside": 2, "several[1]": 6, "global": 7}
        pointed_to = {"alias": 1, "*pointer": 1, "self->inside": 2, "inside": 3, "by_value": 4}
        for name, number in (in_frame | pointed_to).items():
            assert console.tensor(f"print {name}") == pair(number, number), name
            # LLDB's own `p` fails if the wrong place holds no valid pointer.
            is_refused = console.is_lldb and name in pointed_to and "float64" not in console.p(name)
            assert is_refused or console.p(name) == pair(number, number), name
        assert console.p("later") == test_construction.PENDING
        assert console.p("several[index]") in (pair(6, 6), "<optimized out>")
        console("up")
        text = console.p("outer")
        assert text == pair(8, 8) or (console.is_lldb and text == "<optimized out>")
        console("b use"), console("continue")
        assert console.select_frame("main").p("outer") == pair(8, 8)


def test_a_variable_that_lacks_its_last_piece(debugger: Debugger) -> None:
    """Both debuggers would fill it up with zeros."""
    with ArmConsole(debugger, build("pieces.cpp", "-O2", compiler=CLANG)) as console:
        console.start()
        console.break_on_entry("sum_of")
        console("continue")
        shown = set()
        while "sum_of" in console("bt"):
            console.select_frame("sum_of")
            shown |= {console.p("sum"), console.tensor("print sum")}
            console.either("frame select 0", "frame 0"), console("stepi")
        assert {text for text in shown if "float64" in text} == {"float64[3] cpu\n[5., 7., 9.]"}
        assert "<optimized out>" in shown


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("compiler", [GCC, CLANG])
def test_arguments_on_the_stack(debugger: Debugger, compiler: str, level: str) -> None:
    with ArmConsole(debugger, build("stack_arguments.cpp", level, compiler=compiler)) as console:
        test_construction.check_stack_arguments(console)


def stepping_case(compiler: str, level: str, command: str) -> object:
    is_usual = command == "next" and level in ("-O0", "-O2")
    return pytest.param(compiler, level, command, marks=[] if is_usual else pytest.mark.matrix)


@pytest.mark.parametrize(
    "compiler, level, command",
    [
        stepping_case(compiler, level, command)
        for compiler in [GCC, CLANG]
        for level in ["-O0", "-Og", "-O2"]
        for command in test_construction.COMMANDS
    ],
)
def test_stepping_shows_nothing_wrong(
    debugger: Debugger, compiler: str, level: str, command: str
) -> None:
    program = build("stepped.cpp", level, compiler=compiler)
    tally = stepping.walk(debugger, program, command, ArmConsole)
    assert tally.wrong == []
    assert tally["right"] >= (0.45 if level == "-O0" else 0.25) * tally.total() > 250, tally
