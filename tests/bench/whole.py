"""Commands that read a whole tensor of 256 MB, and breakpoints that read a small one."""

import tempfile

from harness import debuggers
from harness.console import Console

from . import at_fresh_stops, median_of
from .interfaces import buffers_program, each_interface
from .peers import NUMPY, READING, gdb_with_numpy, reading_time
from .table import Faster, Within

SIZE = 256 << 20
VARIANTS = {
    "transposed": "floats --shape 8192,8192 --strides 1,8192",
    "float16": "halves --shape 8192,16384",
    "bfloat16": "brains --shape 8192,16384",
    "int8": "octets --shape 16384,16384",
}
WITH_NUMPY = {
    "stats": (5, "a.min(), a.argmin(), a.max(), a.argmax(), a.mean(), a.std(), (a == 0).sum(), np.isfinite(a).sum()"),
    "find": (5, "np.flatnonzero(np.isnan(a))"),
    "diff": (3, "np.isclose(a, load('copy')).sum()"),
    "save": (2, "np.save('{}/peer.npy', a)"),
}  # fmt: skip


def commands(directory, rows=8192):
    shape = f"--shape {rows},8192"
    return {
        "stats": f"tensor stats floats {shape}",
        "find": f"tensor find floats {shape} nan",
        "diff": f"tensor diff floats copy {shape}",
        "save": f"tensor save floats {shape} {directory}/ours.npy --force",
    }


def peer_times(directory):
    with gdb_with_numpy(buffers_program()) as console:
        load = f"load = lambda name: read(gdb.parse_and_eval(name), {SIZE}, np.float32)"
        return reading_time(console, "floats", SIZE), {
            job: at_fresh_stops(
                console, f"python {load}; a = load('floats'); {code.format(directory)}; del a", 5
            )
            for job, (_, code) in WITH_NUMPY.items()
        }


def breakpoint_cost(debugger, lldb_command, gdb_command):
    with Console(debugger, buffers_program()) as console:
        console.run_to("main").either("breakpoint delete -f", "delete")
        console.either(lldb_command, gdb_command)
        console.set_breakpoint("end")
        return median_of(lambda: console("continue"), 1) / 1000


def rows():
    with tempfile.TemporaryDirectory() as directory:
        reading, peer = peer_times(directory)
        for label, _, time, _ in each_interface(buffers_program()):
            for job, command in commands(directory).items():
                ours = time(command, 5)
                yield f"{label}: `{job}`", ours, NUMPY, peer[job], Faster(WITH_NUMPY[job][0])
                if job in ("stats", "find"):
                    yield f"{label}: `{job}`", ours, READING, reading, Within(1.5)
            for variant, operand in VARIANTS.items():
                for job, rest in [("stats", ""), ("find", "nan")]:
                    ours = time(f"tensor {job} {operand} {rest}", 5)
                    yield f"{label}: `{job}`, {variant}", ours, READING, reading, Within(2.5)

    place = buffers_program().location("main")
    file, line = place.split(":")
    for name in debuggers.INSTALLED:
        ours = breakpoint_cost(debuggers.find(name), *[f"tensor break {place} small nan"] * 2)
        plain = breakpoint_cost(
            debuggers.find(name),
            f'breakpoint set -f {file} -l {line} -c "turn < 0"',
            f"break {place} if turn < 0",
        )
        job = f"{name.upper()}: a hit of `tensor break`"
        yield job, ours, "a conditional breakpoint", plain, Within(1.5)
