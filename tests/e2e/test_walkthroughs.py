"""Types each command of the walk-throughs in docs/, and expects the output that they show."""

import re
import sys

import numpy as np
from harness import ROOT, cores, libtorch, packages, programs
from harness.arena import QuietConsole


def follow(page, console):
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    steps = "".join(blocks).split("(lldb) ")[1:]
    assert len(steps) >= 4
    for step in steps:
        command, *lines = step.splitlines()
        pattern = "".join(
            r"(.*\n)*" if line == "..." else re.escape(line).replace(r"\.\.\.", r"\w*") + r"\n"
            for line in lines
        )
        output = console(command) + "\n"
        assert re.fullmatch(pattern, output), f"{command}\n{output}"


def test_finding_a_nan(debugger):
    with QuietConsole(debugger, libtorch.build("train.cpp")) as console:
        follow("finding-a-nan.md", console)


def test_checking_a_port(debugger, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    packages.run(sys.executable, programs.SOURCES / "port_reference.py")
    with QuietConsole(debugger, programs.build("port.cpp")) as console:
        follow("checking-a-port.md", console)
    np.testing.assert_allclose(np.load("port.npy"), np.load("out.npy") * (7 / 8) ** 0.5, rtol=1e-5)


def test_post_mortem(debugger, tmp_path):
    program = libtorch.build("train.cpp")
    core = cores.dump(program, tmp_path)
    with QuietConsole(debugger, program) as console:
        follow("post-mortem.md", console.open_core(core).select_frame("main"))
