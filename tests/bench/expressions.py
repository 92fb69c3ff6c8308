"""Expressions on 256 MB, beside `read_memory` with NumPy in GDB."""

from harness import debuggers
from harness.console import Console

from . import at_fresh_stops
from .interfaces import buffers_program, each_interface
from .peers import NUMPY, READING, gdb_with_numpy, reading_time
from .scaling import cost
from .table import Faster, Within
from .whole import SIZE

SQUARE, TALL, WIDE = "8192,8192", "16777216,4", "64,1048576"
# Each job has a shape, our command, the same in NumPy, and how many times faster we should be.
JOBS = {
    "`max(abs(a - b))`": (SQUARE, "print max(abs(floats - copy))", "abs(a - b()).max()", 8),
    "`max(abs(a - b.T))`": (SQUARE, "print max(abs(floats - copy.T))", "abs(a - b().T).max()", 8),
    "`max(a - a[0])`": (SQUARE, "print max(floats - floats[0])", "(a - a[0]).max()", 8),
    "`mean(a, axis=0)`": (SQUARE, "print mean(floats, axis=0)", "a.mean(0)", 8),
    "`mean(a, axis=1)`": (SQUARE, "print mean(floats, axis=1)", "a.mean(1)", 8),
    "`mean(a.T, axis=0)`": (SQUARE, "print mean(floats.T, axis=0)", "a.T.mean(0)", 8),
    "`mean(a, axis=0)`, tall": (TALL, "print mean(floats, axis=0)", "a.mean(0)", 8),
    "`max(mean(a, axis=1))`, tall": (TALL, "print max(mean(floats, axis=1))", "a.mean(1).max()", 8),
    "`mean(a, axis=0)`, wide": (WIDE, "print mean(floats, axis=0)", "a.mean(0)", 8),
    "`topk(a, 5)`": ("67108864", "print topk(floats, 5)", "np.argpartition(a, -5)[-5:]", 5),
}


def peer_times():
    with gdb_with_numpy(buffers_program()) as console:
        times = {}
        for job, (shape, _, code, _) in JOBS.items():
            load = (
                f"lambda name: read(gdb.parse_and_eval(name), {SIZE}, np.float32).reshape({shape})"
            )
            statement = (
                f"load = {load}; a = load('floats'); b = (lambda l: lambda: l('copy'))(load)"
            )
            times[job] = at_fresh_stops(console, f"python {statement}; {code}; del a", 3)
        return reading_time(console, "floats", SIZE), times


def rows():
    reading, peer = peer_times()
    for label, _, time, _ in each_interface(buffers_program()):
        for job, (shape, command, _, factor) in JOBS.items():
            ours = time(f"tensor {command} --shape {shape}", 5)
            yield f"{label}: {job}", ours, NUMPY, peer[job], Faster(factor)
            floor = reading * (2 if "copy" in command else 1)
            yield f"{label}: {job}", ours, READING, floor, Within(1.5)
        summary = time("tensor print large - large.T", 15)
        yield f"{label}: a summary of `a - b`", summary, "`p`", time("p large", 15), Within(2)

    for name in debuggers.INSTALLED:
        with Console(debuggers.find(name), buffers_program()) as console:
            console.run_to("main", SCALE=10)
            for job in ["max(abs(floats - copy))", "mean(floats, axis=0)", "mean(floats, axis=1)"]:
                megabytes = cost(console, f"tensor print {job} --shape 81920,8192")[1]
                yield f"{name.upper()}: `{job}` of 2.5 GB", megabytes, "100", 100, Within(1), "MB"
