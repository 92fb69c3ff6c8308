"""Looking changes nothing, shows nothing false, and outlives the process."""

import hashlib
import json
import re
import sys
from pathlib import Path

import numpy as np
from harness import debuggers, libtorch, packages, programs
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
        for line, start in {
            "print batch[0][1, ::-1]": "float32[3] cpu\n[6.0000,    nan, 4.1000]",
            "print weight --grad": "float32[2] cpu\n[2., 4.]",
            "info x": "float32[2, 3] cpu\nlibrary: libtorch\nstrides: [3, 1]\n",
            "stats x": "float32[2, 3] cpu\ncount: 6\nmin: -1.25 at [0, 1]\nmax: 6 at [1, 2]\n",
            "find x nan": "1 of 6 elements is nan\n[1, 1]: nan",
            "snapshot x old": "@old is a copy of float32[2, 3] (24 B)",
            "diff x @old --equal-nan": "mismatched: 0 of 6\n",
            f"save x {tmp_path}/x.npy": f"saved float32[2, 3] to {tmp_path}/x.npy (152 B)",
        }.items():
            assert console.tensor(line).startswith(start), line
        np.testing.assert_array_equal(
            np.load(tmp_path / "x.npy"), np.float32([[0.5, -1.25, 3], [4.1, np.nan, 6]])
        )
        assert "scale: -1.25 | .:-=+*#%@| 6\nN: has a nan" in console.tensor("plot x")
        row = r"^x +float32\[2, 3\] +cpu +24 B +libtorch +nan 1$"
        assert re.search(row, console.tensor("list"), re.M)
        assert re.search(r"^cpu: \d+ tensors in \d+ storages", console.tensor("list --all"), re.M)
        assert state_of(console) == before


def test_a_killed_process_then_another_libtorch(debugger):
    with Console(debugger, libtorch.build("torch_frames.cpp")) as console:
        assert console.run_to("main").p("x") == X
        console.kill()
        assert "0.5" not in console.tensor("print global_tensor")
        console.program = libtorch.build(
            "torch_zoo.cpp", libtorch="debian", compiler=programs.CLANG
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
        count = console.tensor(f"print ({addresses['pairs']:#x}).numel() --as c10::TensorImpl")
    assert "numel" in count and "libtorch" in count
    assert shown.pop("pairs") == "float4_e2m1fn[2, 2] cpu pairs\n[[ 1.,  2.],\n [ 4., -6.]]"
    assert shown.pop("parameter") == "float32[2] cpu requires_grad\n[1., 1.]"
    assert shown.pop("lazy_clone") == "float32[2] cpu\n[1., 1.]"
    for name in ["nested", "functional"]:
        assert shown.pop(name).endswith(
            "a nested, wrapped or symbolic tensor, whose shape only libtorch can compute"
        )
    for name, text in shown.items():
        assert re.fullmatch(r"\w+\[2\] .*\n<no values: .*>", text), name


def test_a_call_that_throws(any_debugger):
    with Console(any_debugger, libtorch.build("torch_frames.cpp")) as console:
        text = console.run_to("main").tensor("print with_row(x, 5)")
        assert "the program's state may be damaged" in text and "\\x0a" not in text
        text = console.tensor("print with_row(x, 1).absent")
        assert "absent" in text and "damaged" not in text


def test_a_method_that_the_compiler_left_out(debugger):
    with Console(debugger, libtorch.build("torch_frames.cpp")) as console:
        text = console.run_to("main").tensor("print x.neg()")
        assert re.search(r"look ?up symbols: at::|may be inlined", text) and "\n" not in text


def test_listing_the_tensors_of_a_sanitized_program(debugger):
    sanitizer = packages.run(programs.GCC, "-print-file-name=libasan.so").strip()
    with Console(debugger, libtorch.build("torch_frames.cpp")) as console:
        console.either("version", "set startup-with-shell off")
        console.set_breakpoint("main")
        console.either(
            f"settings set target.env-vars LD_PRELOAD={sanitizer}",
            f"set environment LD_PRELOAD={sanitizer}",
        )
        console("run")
        assert re.search(r"^cpu: \d+ tensors", console("tensor list --all", timeout=60), re.M)


def test_a_gradient_that_cannot_be_found_is_not_said_to_be_missing():
    """On Arm, the code from which the layout is measured is not understood. Here it is erased."""
    with Console(debuggers.find("gdb"), libtorch.build("torch_frames.cpp")) as console:
        function = "*(long *)((char *)&_ZTVN5torch8autograd12AutogradMetaE + 24)"
        assert console.run_to("main")(f"set *(long *){function} = 0") == ""
        assert console.p("weight") == "float32[2] cpu requires_grad=unknown\n[1., 2.]"
        assert console.tensor("print weight --grad").startswith("its gradient is unknown")
