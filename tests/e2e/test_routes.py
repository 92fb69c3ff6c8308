"""Each way to the program's memory gives the same results: directly, and through the debugger."""

import dataclasses
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import cores, libtorch, programs
from harness.arena import Arena, QuietConsole
from harness.console import Console
from harness.remote import round_trips

ARENA = Arena()
BASE = np.random.default_rng(0).normal(size=(1500, 1100)).astype("f4")
BASE[::97, ::89] = np.nan
VIEWS = [
    ARENA.add(BASE),
    ARENA.add(BASE, lambda a: a.T),
    ARENA.add(BASE, lambda a: a[::-1, 5::2]),
    ARENA.add(BASE, lambda a: a.reshape(3, 500, 1100).transpose(2, 0, 1)),
]


def results(console, directory):
    texts = []
    for array, operand in VIEWS:
        path = directory / "saved.npy"
        assert console.tensor(f"save {operand} {path} --force").startswith("saved")
        np.testing.assert_array_equal(np.load(path), array, strict=True)
        assert console.tensor(f"diff {operand} {path}").startswith(
            f"mismatched: {np.isnan(array).sum()} of {array.size}"
        )
        console.tensor(f"snapshot {operand} copy")
        assert console.tensor(f"diff @copy {path} --equal-nan").startswith("mismatched: 0 ")
        for command in ["print {}", "stats {}", "find {} >4", "plot {}"]:
            texts.append(console.tensor(command.format(operand)))
    return texts


def test_directly_and_through_the_debugger(debugger, tmp_path):
    shim = programs.build("watched_reads.cpp", "-shared", "-fPIC").path
    variables = {**debugger.variables, "LD_PRELOAD": str(shim), "READS": str(tmp_path)}
    with ARENA.live(dataclasses.replace(debugger, variables=variables), tmp_path) as console:
        direct = results(console, tmp_path)
        reads = tmp_path / str(console.process.pid)
        assert len(set(reads.read_text().split())) >= min(len(os.sched_getaffinity(0)), 2)

        (tmp_path / "refuse").touch()
        assert results(console.continue_to("loop"), tmp_path) == direct

    with (
        QuietConsole(debugger, programs.build("arena.cpp")) as console,
        console.served(tmp_path / "arena"),
    ):
        assert results(console.continue_to("main"), tmp_path) == direct
    with ARENA.core(debugger, tmp_path) as console:
        assert results(console, tmp_path) == direct


@pytest.mark.only("gdb")
def test_a_core_with_a_file_name_that_is_not_utf8_and_a_tensor_with_no_axes(any_debugger, tmp_path):
    program = programs.build("buffers.cpp")
    path = Path(shutil.copy(program.path, tmp_path / os.fsdecode(b"caf\xe9")))
    moved = programs.Program(path, program.source)
    with Console(any_debugger, moved) as console:
        console.open_core(cores.dump(moved, tmp_path, "abort")).select_frame("main")
        assert console.p("scalar") == "float32[] cpu\n0."  # zeros are checked against the map


@pytest.mark.only("gdb")
def test_each_core_of_one_process_has_its_own_values(any_debugger, tmp_path):
    def value():
        text = console.tensor("stats pages --shape 1024")
        return int(re.search(r"max: (\d+)", text)[1])

    with Console(any_debugger, programs.build("buffers.cpp")) as console:
        console.run_to("main")
        for number in [2, 3, 4]:
            console(f"set var pages[1000] = {number}")
            console(f"gcore {tmp_path}/core{number}")
        console("kill")
        for number in [2, 3]:
            console.open_core(tmp_path / f"core{number}")
            assert value() == number

        # Whether GDB notices a new file at its core's path depends on its version.
        console.open_core(tmp_path / "core2")
        (tmp_path / "core4").replace(tmp_path / "core2")
        assert value() == int(console.p("pages[1000]"))


def test_a_write_shows_after_long_reads_that_overlap(debugger):
    with Console(debugger, programs.build("buffers.cpp")) as console, console.served():
        console.continue_to("main")
        for part in ["[16:216]", "[:]"]:
            assert "\nmax: 1 at" in console.tensor(f"stats pages{part} --shape 1024")
        assert console.tensor("write pages[600], 5 --shape 1024") == "wrote 1 element"
        assert "\nmax: 5 at [600]" in console.tensor("stats pages --shape 1024")
        if debugger.is_lldb:
            assert console("settings show target.process.disable-memory-cache").endswith("false")


@pytest.mark.parametrize("command", ["p small", "p million", "p huge"])
def test_a_summary_takes_about_ten_round_trips(remote, command):
    assert 0 < round_trips(remote, command) <= 15


@pytest.fixture(scope="module")
def remote(debugger):
    with Console(debugger, libtorch.build("bench_torch.cpp")) as console, console.served():
        yield console.continue_to("main")
