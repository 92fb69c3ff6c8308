"""What happens once, in a program that is linked with libtorch."""

import statistics

from harness import debuggers
from harness.console import Console

from . import seconds_for
from .interfaces import torch_program
from .table import Adds


def first_times(debugger, variable):
    """Of loading the plugin, and of the first `p`."""
    loads, prints = [], []
    for _ in range(3):
        with Console(debugger, torch_program(), plugin=False) as console:
            seconds_for(console, "python pass")
            loads.append(seconds_for(console, debugger.load_command))
            prints.append(seconds_for(console.run_to("main"), f"p {variable}"))
    return statistics.median(loads), statistics.median(prints)


def rows():
    for name in debuggers.INSTALLED:
        load, tensor = first_times(debuggers.find(name), "small")
        _, integer = first_times(debuggers.find(name), "turn")
        yield f"{name.upper()}: loading the plugin", load, "nothing", 0, Adds(0.03)
        yield f"{name.upper()}: the first `p`", tensor, "that of an `int`", integer, Adds(0.05)
