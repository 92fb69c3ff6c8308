"""Records traces of programs that raise SIGTRAP before and after each pass."""

import sys
from pathlib import Path

from . import libtorch, programs
from .arena import QuietConsole


def record(debugger, program, arguments, files, **environment):
    """Runs the program once, and writes one pass to each of the files."""
    with QuietConsole(debugger, program) as console:
        for name, value in {"OMP_NUM_THREADS": 1, **environment}.items():
            console.either(
                f"settings set target.env-vars {name}={value}", f"set environment {name}={value}"
            )
        resume = " ".join(["run", *map(str, arguments)])
        for file in files:
            for command, action in ((resume, f"start {file}"), ("continue", "stop")):
                reply = console(command, timeout=300)
                assert "SIGTRAP" in reply, reply
                reply = console.tensor(f"trace {action}")
                assert Path(file).name in reply, reply
            resume = "continue"


def record_python(debugger, script, arguments, files, **environment):
    program = programs.Program(Path(sys.executable), programs.SOURCES / script)
    record(debugger, program, ["-B", program.source, *arguments], files, **environment)


def port(build=None):
    return libtorch.build("traced_port.cpp", libtorch=build)
