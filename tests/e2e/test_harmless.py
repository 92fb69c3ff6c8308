"""Looking changes nothing, shows nothing false, and outlives the process."""

import hashlib
import json
import re
import sys
from pathlib import Path

from harness import libtorch, programs
from harness.console import Console

X = "float32[2, 3] cpu\n[[ 0.5000, -1.2500,  3.0000],\n [ 4.1000,     nan,  6.0000]]"


def state_of(console):
    """The registers, the memory map, and all that is writable."""
    process = Path(f"/proc/{console.program_pid()}")
    maps, contents = (process / "maps").read_text(), hashlib.sha256()
    with open(process / "mem", "rb") as memory:
        for begin, end in re.findall(r"^(\w+)-(\w+) rw", maps, re.M):
            memory.seek(int(begin, 16))
            contents.update(memory.read(int(end, 16) - int(begin, 16)))
    return console.either("register read", "info registers"), maps, contents.hexdigest()


def test_no_command_changes_the_program(debugger, tmp_path):
    with Console(debugger, libtorch.build("torch_frames.cpp")) as console:
        before = state_of(console.run_to("main"))
        assert console.p("x") == X
        assert "4.1" in console.either("v x[1]", "info locals")
        for line in ["print batch[0][1, ::-1]", "print weight --grad", "info x", "stats line", "find x nan", "snapshot x old",
                     "diff x @old", f"save x {tmp_path}/x.npy", "plot x", "list", "list --all"]:  # fmt: skip
            assert re.search(r"float32|mismatched: 0|1 of 6", console.tensor(line)), line
        assert state_of(console) == before


def test_a_killed_process_then_another_libtorch(debugger):
    with Console(debugger, libtorch.build("torch_frames.cpp")) as console:
        assert console.run_to("main").p("x") == X
        console("kill")
        assert "0.5" not in console.tensor("print global_tensor")
        console.program = libtorch.build(
            "torch_zoo.cpp", libtorch="debian-1.13", compiler=programs.CLANG
        )
        console.either(
            f"target create {console.program.path}", f"delete\nfile {console.program.path}"
        )
        assert console.run_to("main").p("x") == X


def test_tensors_whose_storage_is_not_their_value(debugger, tmp_path):
    script = programs.SOURCES / "torch_unusual.py"
    with Console(debugger, programs.Program(Path(sys.executable), script)) as console:
        setting = f"ADDRESSES={tmp_path}/addresses"
        console.either(f"settings set target.env-vars {setting}", f"set environment {setting}")
        console.either(f"run {script}", f"run {script} </dev/null >/dev/null 2>&1")
        addresses = json.loads((tmp_path / "addresses").read_text())
        shown = {
            name: console.tensor(f"print {address:#x} --as c10::TensorImpl")
            for name, address in addresses.items()
        }
    assert shown.pop("parameter") == "float32[2] cpu requires_grad\n[1., 1.]"
    assert shown.pop("lazy_clone") == "float32[2] cpu\n[1., 1.]"
    for name in ["nested", "functional"]:
        assert shown.pop(name).endswith(
            "a nested, wrapped or symbolic tensor, whose shape only libtorch can compute"
        )
    for name, text in shown.items():
        assert re.fullmatch(r"\w+\[2\] .*\n<no values: .*>", text), name
