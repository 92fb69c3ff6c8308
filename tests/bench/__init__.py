"""Benchmarks. Each group is a module whose `rows()` gives the fields of a `table.Row`."""

import statistics
import time


def median_of(work, repeats):
    def once():
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(repeats))


def python_in(console, code):
    """Runs statements in the debugger's own Python, where `run(command)` gives a command's output."""
    if console.is_lldb:
        run = """
def run(command):
    result = lldb.SBCommandReturnObject()
    lldb.debugger.GetCommandInterpreter().HandleCommand(command, result)
    assert result.Succeeded(), result.GetError()
    return result
"""
    else:
        run = "run = lambda command: gdb.execute(command, to_string=True)\n"
    source = repr(f"import time\n{run}{code}")
    return console.either(f"script exec({source})", f"python exec({source})")


def seconds_in(console, statement):
    """Timed inside the debugger, so that the pipe to it does not count."""
    output = python_in(
        console, f"start = time.perf_counter()\n{statement}\nprint(time.perf_counter() - start)"
    )
    assert "Traceback" not in output, output
    return float(output.splitlines()[-1])


def seconds_for(console, command):
    """The time of a command, or of a statement that is given as `python STATEMENT`."""
    is_statement = command.startswith("python ")
    return seconds_in(
        console, command.removeprefix("python ") if is_statement else f"run({command!r})"
    )


def at_fresh_stops(console, command, repeats=15):
    times = []
    for _ in range(repeats + 1):
        console("continue")
        times.append(seconds_for(console, command))
    return statistics.median(times[1:])
