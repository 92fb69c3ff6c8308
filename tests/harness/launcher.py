"""Runs the `tensorpeek` command of a build or an installation, with nothing of the user's."""

import os
import re
import subprocess
import sys

from . import BUILD, ROOT, debuggers, programs

ROW = "[[ 0.,  1.,  2.,  3.,  4.,  5.],"
LAUNCHER = BUILD / "bin/tensorpeek"
VERSION = re.search(r"project\(tensorpeek VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]


def launch(launcher, *arguments, home, path=os.defpath):
    environment = {"HOME": str(home), "PATH": str(path)}
    python = [] if path == os.defpath else [sys.executable]  # Another PATH has no Python.
    command = [*python, launcher, *arguments]
    return subprocess.run(
        command, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def printing(kind):
    program = programs.build("buffers.cpp")
    flag, batch = ("-o", "-b") if kind == "lldb" else ("-ex", "-batch")
    return [
        batch,
        flag,
        f"b {program.location('main')}",
        flag,
        "run",
        flag,
        "p matrix",
        program.path,
    ]


def assert_works(launcher, home):
    assert launch(launcher, "--version", home=home).stdout == f"tensorpeek {VERSION}\n"
    for kind in debuggers.INSTALLED:
        assert ROW in launch(launcher, kind, *printing(kind), home=home).stdout
