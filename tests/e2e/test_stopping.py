"""`tensor watch` and `tensor break`, with the debuggers' own conditions and ignore counts."""

import re

import pytest
from harness import packages, programs
from harness.console import Console


@pytest.fixture(scope="module")
def program():
    packages.apt("libeigen3-dev", version="3.4")
    return programs.build("writes.cpp", "-isystem/usr/include/eigen3", "-pthread")


@pytest.fixture
def console(any_debugger, program):
    with Console(any_debugger, program) as console:
        yield console.run_to("start")


def watch(console, line):
    """Returns the number of the first watchpoint."""
    reply = console.tensor(f"watch {line}")
    found = re.search(r"Watchpoints? (\d+)[\d, ]* stops? when", reply)
    assert found, reply
    return found[1]


def next_changes(console):
    return re.findall(r"^\S+: \S+ -> \S+$", console("continue"), re.MULTILINE)


def test_each_change_in_any_frame_or_thread(console):
    watch(console, "x")
    stop = console("continue")
    assert "x: 1 of 6 elements changed\n[1]: 2 -> 20\n" in stop and "store" in stop
    assert next_changes(console) == ["[2]: 3 -> 30"]
    assert next_changes(console) == ["[3]: 4 -> nan"]


@pytest.mark.parametrize(
    ("line", "changes"),
    [
        ("x[3] nan", ["x[3]: 4 -> nan"]),
        ("x >25", ["[2]: 3 -> 30", "[5]: 6 -> 101", "[5]: 6 -> 103"]),
        ("x[::-2]", ["[2]: 2 -> 20", "[1]: 4 -> nan"]),
        ("wide[1::8][:4]", ["[2]: 0 -> 7"]),
        ("bytes[1::2]", ["[4]: 0 -> 2"]),
        ("&bytes[7] --shape 1 --dtype uint32", ["[0]: 0 -> 131072"]),
        ("P, min(eigvalsh(P)) <= limit", ["[1, 1]: 0.5 -> -0.5"]),
    ],
)
def test_views_and_conditions(console, line, changes):
    watch(console, line)
    for change in changes:
        assert f"{change}\n" in console("continue")


def test_listing_condition_and_ignore_count(console):
    number = watch(console, "x[5] >100")
    console.either(f"watchpoint modify -c 'turn > 1' {number}", f"condition {number} turn > 1")
    console.either(f"watchpoint ignore -i 1 {number}", f"ignore {number} 1")
    assert next_changes(console) == ["x[5]: 6 -> 105"]
    listing = console.either("watchpoint list -v", "info watchpoints")
    assert "x[5] >100" in listing and "turn > 1" in listing
    console.either(f"watchpoint delete {number}", f"delete {number}")
    assert next_changes(console) == []


def test_changes_while_disabled_are_not_reported(console):
    number = watch(console, "x[5]")
    console.either(f"watchpoint disable {number}", f"disable {number}")
    console.set_breakpoint("loop")
    console("continue")
    console("continue")
    console.either(f"watchpoint enable {number}", f"enable {number}")
    assert next_changes(console) == ["x[5]: 101 -> 6"]


def test_more_than_the_hardware_covers(console):
    reply = console.tensor("watch wide")
    assert reply.endswith("The hardware can watch wide[:8]")
    if console.is_lldb:
        assert reply.startswith("cannot watch wide: ")
    else:
        assert "very slow" in reply
        assert next_changes(console) == ["[17]: 0 -> 7"]


def test_refusals(console):
    console.tensor("snapshot x copy")
    assert "not stored in the program" in console.tensor("watch @copy")
    assert "not stored in the program" in console.tensor("watch x * 2")
    assert "no elements" in console.tensor("watch x[:0]")
    assert "expected a condition" in console.tensor("watch x,")
    assert "missing" in console.tensor("watch x, x > missing")
    assert "found nothing" in console.tensor("watch")
    assert "No watchpoints" in console.either("watchpoint list", "info watchpoints")


def test_freed_memory(console):
    watch(console, "heap --shape 4 ==7")
    console.set_breakpoint("end")
    assert "its memory has been freed" in console("continue")


def test_a_frame_that_has_returned(console):
    watch(console.continue_to("local"), "local[:2]")
    assert next_changes(console) == ["[1]: 2 -> 5"]
    assert "the function that held it has returned" in console("continue")


def test_a_moved_array_keeps_its_bounds(console):
    assert "outside the array" in console.tensor("write x + 3, 0 --shape 4")
    assert "outside the array" in console.tensor("print 1 + x - 2 --shape 2")
    assert console.tensor("print x + 3 --shape 3").endswith("[4., 5., 6.]")


def test_a_guard_keeps_an_index_in_range(console, program):
    console.tensor(f"break {program.location('loop')} turn < 6 && x[turn] > 1000")
    assert "exited" in console("continue")


def test_a_test_that_calls_and_one_in_a_library_that_is_loaded_late(any_debugger):
    library = programs.build("late.c", "-DLIBRARY", "-shared", "-fPIC", compiler="gcc")
    late = programs.build("late.c", compiler="gcc")
    with Console(any_debugger, late) as console:
        console.tensor(f"break {late.location('join')} get() nan --shape 2")
        console.tensor("break use weights >1")
        assert "weights: 1 of 2 elements is > 1" in console(f"run {library.path}", timeout=30)


def test_a_watch_ends_with_its_process(console):
    watch(console, "x")
    console.kill()
    assert "only a running program" in console.tensor("watch x")
    console.either("breakpoint delete 1", "delete 1")
    assert "exited" in console("run")


@pytest.mark.parametrize("test", ["x >100", "x[5] - x[4] > 2 * x[2]"])
def test_break_with_a_condition_and_an_ignore_count(console, program, test):
    console.tensor(f"break {program.location('loop')} {test}")
    console.either("breakpoint modify -c 'turn > 1' -i 1 2", "condition 2 turn > 1\nignore 2 1")
    assert len(re.findall(r"^x\b", console("continue"), re.MULTILINE)) == 1
    assert console.p("turn") == "5"
    listing = console.either("breakpoint list 2", "info breakpoints 2")
    assert test in listing and "turn > 1" in listing
