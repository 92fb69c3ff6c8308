"""What depends on the host: Ctrl-C, progress, colours, breakpoints and the frame's variables."""

import re

import pytest
from harness import limits, programs
from harness.arena import Arena
from harness.terminal import Terminal


@pytest.fixture
def terminal(any_debugger, tmp_path, request):
    program = programs.build("arena.cpp")
    (tmp_path / "arena").write_bytes(bytes(4096))
    start = [f"b {program.location('main')}", f"run {tmp_path}/arena"]
    with Terminal(any_debugger, program, start, **getattr(request, "param", {})) as terminal:
        terminal.read_to("// break: main")
        yield terminal


def test_progress_and_ctrl_c(terminal, tmp_path):
    terminal.enter("tensor find x nan")
    terminal.read_to("[1, 1]: nan")
    before = limits.memory(terminal.pid, "VmHWM")
    for command in ["stats vast", f"save vast {tmp_path}/all.csv"]:
        terminal.enter(f"tensor {command} --shape 16000000000")
        terminal.read_to("% done (Ctrl-C stops)")
        terminal.type("\x03")
        terminal.read_to("nterrupted", timeout=10)
        terminal.enter("tensor find x nan")
        terminal.read_to("[1, 1]: nan")
    assert limits.memory(terminal.pid, "VmHWM") - before < 64 << 20
    assert [path.name for path in tmp_path.iterdir()] == ["arena"]


@pytest.mark.parametrize(
    "terminal, yellow",
    [
        ({"COLORTERM": "truecolor"}, "48;2;255;235;50"),
        ({}, "48;5;227"),
        ({"NO_COLOR": "1"}, "@@@@"),
    ],
    indirect=["terminal"],
)
def test_plot_follows_the_terminal(terminal, yellow):
    terminal.enter("tensor plot x")
    assert yellow in terminal.read_to("has a nan").partition("float32[2, 3] cpu")[2]


def test_full_screen_of_colour_is_not_paged_or_wrapped(terminal):
    terminal.enter("tensor plot (char*)main --shape 100,200 --strides 1,1")
    text = terminal.read_to("elements run from", timeout=10).partition("int8[100, 200] cpu")[2]
    lines = re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()[1:19]
    assert {len(line) for line in lines} == {79} and "▀" in text


@pytest.fixture
def console(any_debugger, tmp_path):
    arena = Arena()
    arena.add([0])
    with arena.live(any_debugger, tmp_path) as console:
        yield console


def test_break_runs_on_until_the_condition_holds(console):
    loop = console.program.location("loop")
    assert console.tensor(f"break {loop} v[1:] inf").endswith(
        f"Breakpoint 2 stops at {loop} when an element of v[1:] is inf"
    )
    assert "v[1:]: 1 of 3 elements is inf\n[1]: inf\n" in console("continue")
    assert console.p("step") == "127"
    assert re.search(
        r"^2\b.*arena.cpp", console.either("breakpoint list", "info breakpoints"), re.M
    )
    console.either("breakpoint delete 2", "delete 2")
    assert "exited" in console("continue")


def test_break_is_listed_saved_and_takes_a_condition(console, tmp_path):
    console.either("breakpoint delete -f", "delete")
    console.tensor(f"break {console.program.location('loop')} v[1:] inf")
    assert "v[1:] inf" in console.either("breakpoint list", "info breakpoints")
    console.either(f"breakpoint write -f {tmp_path}/saved", f"save breakpoints {tmp_path}/saved")
    console.either("breakpoint delete -f", "delete")
    console.either(f"breakpoint read -f {tmp_path}/saved", f"source {tmp_path}/saved")
    console.either("breakpoint modify -c step%2==0 3", "condition 3 step%2==0")
    assert "v[1:]: 1 of 3 elements is inf" in console("continue")
    assert console.p("step") == "128"


def test_ctrl_c_in_a_long_print(terminal):
    if terminal.prompt != "(lldb) ":
        terminal.enter("set height 0")
    terminal.enter("tensor print vast --shape 20000000 --threshold unlimited")
    terminal.read_to("[0., 0., ", timeout=60)
    terminal.type("\x03")
    assert len(terminal.read_to("nterrupted", timeout=10)) < 1_000_000


def test_break_stops_when_it_cannot_check(console):
    console.tensor(f"break {console.program.location('loop')} v[step] <0")
    assert "tensor break cannot check v[step]: index 4 is out of range" in console("continue")
    assert console.p("step") == "4"
    assert console.tensor("break main nan") == (
        "expected a tensor between main and the condition, found nothing"
    )
    assert "pending" in console.tensor("break nowhere.cpp:1 v nan")


def test_break_says_where_it_will_stop(console):
    def place(typed):
        return re.search(r" stops at (.*) when ", console.tensor(f"break {typed} v nan"))[1]

    line = console.program.line("size")
    assert place("main") == place(line) == f"arena.cpp:{line}"
    assert place(f"arena.cpp:{line + 1}") == f"arena.cpp:{line + 2}"  # the next line with code
    assert place("nowhere.cpp:1") == "nowhere.cpp:1"


def test_list_without_tensors(console):
    assert console.tensor("list") == "this frame has no tensors"
    assert console.tensor("list --all") == (
        "libtorch is not initialised, or the debugger cannot find its symbols"
    )


def test_break_at_a_prompt(terminal):
    """Where LLDB calls back on another thread, and 21 and 22 can lose the breakpoint."""
    terminal.enter(f"tensor break {programs.build('arena.cpp').location('loop')} v inf")
    terminal.read_to("when an element of v is inf")
    terminal.enter("continue")
    terminal.read_to("[2]: inf")
