"""The ways to reach a program whose mark `main` is in a loop, and which aborts there if told to."""

import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from harness import cores, debuggers, libtorch, programs
from harness.console import Console
from harness.panes import Dap

from . import at_fresh_stops, median_of, seconds_for


def torch_program():
    return libtorch.build("bench_torch.cpp")


def buffers_program():
    return programs.build("bench_buffers.cpp", "-isystem", "/usr/include/eigen3")


class Interface(NamedTuple):
    label: str
    debugger: str
    time: Callable  # the median for a command and a number of repeats
    is_live: bool = True


def _at_prompt(name, program, environment):
    with Console(debuggers.find(name), program) as console:
        console.run_to("main", **environment)
        yield Interface(name.upper(), name, lambda *job: at_fresh_stops(console, *job))


def _on_core(name, program, core):
    with Console(debuggers.find(name), program) as console:
        console.open_core(core).select_frame("main")

        def time(command, repeats):
            return statistics.median(seconds_for(console, command) for _ in range(repeats))

        yield Interface(f"{name.upper()}, core", name, time, is_live=False)


def _in_ide(name, program, environment):
    """Timed from outside, as the protocol is part of the cost."""
    debugger = debuggers.find({"gdb": "gdb-18.1"}.get(name, name))
    with mock.patch.dict(debugger.variables, environment), Dap(debugger, program, "main") as ide:

        def time(command, repeats):
            times = []
            for _ in range(repeats + 1):
                ide.request("threads")  # takes in the stop that GDB reports after a call
                ide.events.clear()
                ide.resume()
                times.append(median_of(lambda: ide.command(command), 1))
            return statistics.median(times[1:])

        yield Interface(f"{name.upper()}, DAP", name, time)


def each_interface(program, **environment):
    """The prompts come first."""
    for name in debuggers.INSTALLED:
        yield from _at_prompt(name, program, environment)
    with tempfile.TemporaryDirectory() as directory:
        core = cores.dump(program, Path(directory), "abort", **environment)
        for name in debuggers.INSTALLED:
            yield from _on_core(name, program, core)
    for name in debuggers.INSTALLED:
        yield from _in_ide(name, program, environment)
