"""Damaged cores, processes that die, several programs at once, and a machine that runs short."""

import os
import re
import resource
import signal

import pytest
from harness import broken, cores, debuggers, limits, programs
from harness.arena import QuietConsole

SEVENS = "float32[4096] cpu\n[7., 7., 7., ..., 7., 7., 7.]"
ROW = "float32[3] cpu\n[ 0.5000, -1.2500,  3.0000]"
LOST = r"float32\[4096\] cpu\n<no values: the memory at 0x\w+ is not in the core file>"


@pytest.fixture(scope="module")
def whole_core(tmp_path_factory):
    """With the address of each variable's first byte, and of the elements of `tensor`."""
    program = programs.build("globals.cpp")
    core = cores.dump(program, tmp_path_factory.mktemp("core"), "7", "abort")
    with QuietConsole(debuggers.find("gdb"), program, plugin=False) as console:
        console.open_core(core).select_frame("main")
        places = {"data": "data", "bss": "bss", "size": "&size", "heap": "heap"}
        return core, {name: int(console.p(f"(long){at}")) for name, at in places.items()}


@pytest.fixture
def cut_at(any_debugger, whole_core):
    core, addresses = whole_core
    with QuietConsole(any_debugger, programs.build("globals.cpp")) as console:

        def cut_at(name, offset=0, **how):
            console.open_core(cores.cut(core, addresses[name] + offset, **how))
            limits.cap_memory(console.process.pid)
            return console

        yield cut_at


def test_a_core_cut_in_the_heap(cut_at):
    console = cut_at("heap", 4096, only_there=True).select_frame("main")
    assert console.p("tensor") == (
        "float32[4096] cpu\n[7., 7., 7., ...,  ?,  ?,  ?]\n"
        "<elements marked ? are in memory that cannot be read>"
    )
    assert (
        console.tensor("find tensor ==0") == "0 of 4096 elements are == 0, and 3072 cannot be read"
    )
    assert console.tensor("print data") == SEVENS


def test_a_core_cut_before_its_stack(cut_at):
    console = cut_at("bss", 4096)
    assert console.tensor("print data") == SEVENS
    assert console.tensor("print bss[1023:1025]").startswith("float32[2] cpu\n[7.,  ?]\n")
    assert console.tensor("print constants") == "float32[3] cpu\n[4., 5., 6.]"
    assert console.tensor("print tensor").startswith("cannot evaluate 'tensor': ")
    assert console.tensor("list") == "this frame has no tensors"


def test_a_cut_core_does_not_show_what_the_program_started_with(cut_at):
    console = cut_at("data", -4096)
    for name in ["data", "bss"]:
        assert re.fullmatch(LOST, console.tensor(f"print {name}"))
    assert re.search(r"bytes at 0x\w+ cannot be read", console.tensor("print global"))
    assert not re.search(r"\[\d*\] cpu|expected", console("p global"))


def test_a_cut_core_does_not_give_the_first_value_of_a_number(cut_at):
    console = cut_at("size")
    assert re.match(
        r"constants: (cannot evaluate )?'size': ", console.tensor("print constants --shape size")
    )


def test_a_core_without_its_libraries(debugger, tmp_path):
    core = broken.core_without_a_library(tmp_path)
    with QuietConsole(debugger, broken.build()) as console:
        limits.cap_memory(console.open_core(core).select_frame("main").process.pid)
        reason = "the debugger has not found the libc10.so of this core: add it to its search path"
        assert console.p("sound_tensor") == f"<{reason}>"
        assert console.tensor("list --all") == reason
        assert console.p("sound_mat") == "float32[2, 3] cpu\n[[0., 1., 2.],\n [3., 4., 5.]]"


def test_a_list_of_all_tensors_says_if_the_core_is_cut(debugger, tmp_path):
    cut = broken.core_cut_in_the_heap(tmp_path)
    whole = next(path for path in tmp_path.glob("core*") if path != cut)
    for core in [whole, cut]:
        with QuietConsole(debugger, broken.build()) as console:
            listing = console.open_core(core).tensor("list --all")
        assert ("\n<tensors may be missing: " in listing) == (core == cut), listing


class MortalConsole(QuietConsole):
    """LLDB says that a process has ended at a time of its own choosing."""

    def reply(self, timeout):
        return re.sub(r"Process \d+ exited with .*\n?", "", super().reply(timeout)).strip()


@pytest.fixture
def arena(debugger, tmp_path_factory):
    contents = tmp_path_factory.mktemp("arena") / "contents"
    contents.write_bytes(bytes(4096))
    with MortalConsole(debugger, programs.build("arena.cpp")) as console:
        console.start = lambda: console.run_to("main", contents)
        limits.cap_memory(console.start().process.pid)
        yield console


def assert_works(console):
    assert console.tensor("print x[0]") == ROW


@pytest.mark.parametrize("command", ["stats vast", "save vast DIRECTORY/all.csv"])
def test_killed_in_mid_command(arena, command, tmp_path):
    pid = arena.program_pid()
    arena.send(f"tensor {command.replace('DIRECTORY', str(tmp_path))} --shape 16000000000")
    arena.wait_for(b"% done")
    os.kill(pid, signal.SIGKILL)
    assert re.search(r"^(error: )?the memory at 0x\w+ cannot be read$", arena.reply(20), re.M)
    assert not any(tmp_path.iterdir())
    after = arena.tensor("print x[0]")  # LLDB keeps what it has read at this stop
    assert after == ROW or re.search("cannot (be read|evaluate)", after), after
    assert arena.tensor("show linewidth") == "linewidth: 80"


def test_an_operand_that_ends_the_program(arena):
    assert "cannot evaluate 'leave()': " in arena.tensor("print leave() --shape 2")
    assert arena.tensor("list") == "the program is not running"
    assert_works(arena.start())


def test_a_full_disk(arena, tmp_path):
    resource.prlimit(arena.process.pid, resource.RLIMIT_FSIZE, (100, 100))
    for extension in ["npy", "safetensors", "csv", "png"]:
        path = tmp_path / f"kept.{extension}"
        path.write_text("earlier")
        for shape in ["1000,1000", "30,30"]:  # which fail while writing, and at the end
            reply = arena.tensor(f"save vast {path} --shape {shape} --force")
            assert reply == f"cannot write {path}: File too large"
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"] * 4
    assert_works(arena)


def test_too_little_memory(arena):
    assert arena.tensor("snapshot vast copy --shape 1000000000") == (
        "the debugger cannot allocate the 3.7 GiB that the copy would take: "
        "add a subscript, or use 'tensor save'"
    )
    assert arena.tensor("print vast --shape 25000000 --threshold unlimited") == (
        "float32[25000000] cpu\n<no values: the debugger has too little memory to show "
        "25000000 elements: add a subscript, or lower threshold or edgeitems>"
    )
    assert arena.tensor("snapshot --list") == "there are no snapshots"
    assert_works(arena)


def test_two_programs_at_once(any_debugger):
    program = programs.build("globals.cpp")
    with QuietConsole(any_debugger, program) as console:
        console.run_to("main", 1)
        console.either(
            f"target create {program.path}",
            f"delete\nadd-inferior -exec {program.path}\ninferior 2",
        )
        console.run_to("end", 2)
        addresses = set()
        for number in [1, 2, 1, 2]:
            console.either(f"target select {number - 1}", f"inferior {number}")
            values = SEVENS.replace("7", str(number))
            assert (
                console.p("tensor") == console.p("global") == console.tensor("print data") == values
            )
            assert console.p("later") == ("<not constructed yet>", "float32[] cpu\n2.")[number - 1]
            addresses.add(re.search(r"address: \w+", console.tensor("info tensor"))[0])
            console.tensor(f"snapshot tensor of_{number}")
        assert len(addresses) == 1
        assert console.tensor("diff @of_1 tensor").startswith("mismatched: 4096 of 4096\n")
