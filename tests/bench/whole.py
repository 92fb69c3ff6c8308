"""Commands that read a whole tensor of 256 MB, and breakpoints that read a small one."""

import ctypes
import re
import sysconfig
import tempfile
from pathlib import Path

from harness import cores, debuggers, programs
from harness.console import Console

from . import at_fresh_stops, median_of, python_in, seconds_in

SIZE = 256 << 20
FLOATS = "floats --shape 8192,8192"
VARIANTS = {
    "transposed": f"{FLOATS} --strides 1,8192",
    "float16": "halves --shape 8192,16384",
    "bfloat16": "brains --shape 8192,16384",
    "int8": "octets --shape 16384,16384",
}
WITH_NUMPY = {
    "stats": "a = read('floats'); a.min(), a.argmin(), a.max(), a.argmax(), a.mean(), a.std(), (a == 0).sum(), np.isfinite(a).sum()",
    "find": "np.flatnonzero(np.isnan(read('floats')))",
    "diff": "np.isclose(read('floats'), read('copy')).sum()",
    "save": "np.save('{}/peer.npy', read('floats'))",
}


def program():
    return programs.build("bench_buffers.cpp", "-isystem", "/usr/include/eigen3")


def floor(console):
    """process_vm_readv alone, into a block that stays in the cache."""
    pid = int(re.search(r"\d+$", console("p pid"))[0])
    address = int(re.search(r"0x\w+", console("p floats"))[0], 16)
    block = ctypes.create_string_buffer(256 << 10)
    vector, libc = ctypes.c_size_t * 2, ctypes.CDLL(None)

    def read():
        for start in range(address, address + SIZE, len(block)):
            local, remote = vector(ctypes.addressof(block), len(block)), vector(start, len(block))
            assert libc.process_vm_readv(pid, local, 1, remote, 1, 0) == len(block)

    return median_of(read, 5)


def numpy_times(directory):
    with Console(debuggers.find("gdb"), program(), plugin=False) as console:
        console.run_to("main")
        read = f"np.frombuffer(gdb.selected_inferior().read_memory(gdb.parse_and_eval(name), {SIZE}), np.float32)"
        python_in(
            console,
            f"import sys; sys.path.append({sysconfig.get_path('purelib')!r}); import numpy as np\nread = lambda name: {read}",
        )
        return {
            job: at_fresh_stops(console, f"python {code.format(directory)}", 3)
            for job, code in WITH_NUMPY.items()
        }


def breakpoint_cost(debugger, lldb_command, gdb_command):
    with Console(debugger, program()) as console:
        console.run_to("main").either("breakpoint delete -f", "delete")
        console.either(lldb_command, gdb_command)
        console.set_breakpoint("end")
        return median_of(lambda: console("continue"), 1) / 1000


def rows():
    with tempfile.TemporaryDirectory() as directory:
        peer = numpy_times(directory)
        core = cores.dump(program(), Path(directory), "abort")
        jobs = {
            "stats": FLOATS,
            "find": f"{FLOATS} nan",
            "diff": "floats copy --shape 8192,8192",
            "save": f"{FLOATS} {directory}/ours.npy --force",
        }
        for name in debuggers.INSTALLED:
            debugger, label = debuggers.find(name), name.upper()
            with Console(debugger, program()) as console:
                reading = floor(console.run_to("main"))
                for job, operands in jobs.items():
                    ours = at_fresh_stops(console, f"tensor {job} {operands}", 5)
                    yield f"{label}: `{job}`", ours, "GDB's `read_memory` and NumPy", peer[job]
                    if job in ("stats", "find"):
                        yield f"{label}: `{job}`", ours, "reading alone", reading
                for variant, operand in VARIANTS.items():
                    yield (
                        f"{label}: `stats`, {variant}",
                        at_fresh_stops(console, f"tensor stats {operand}", 3),
                        "reading alone",
                        reading,
                    )
            with Console(debugger, program()) as console:
                console.open_core(core).select_frame("main")
                yield (
                    f"{label}: `stats`, in a core file",
                    seconds_in(console, f"run('tensor stats {FLOATS}')"),
                    "reading alone",
                    reading,
                )

            place = program().location("main")
            file, line = place.split(":")
            ours = breakpoint_cost(debugger, *[f"tensor break {place} small nan"] * 2)
            plain = breakpoint_cost(
                debugger,
                f'breakpoint set -f {file} -l {line} -c "turn < 0"',
                f"break {place} if turn < 0",
            )
            yield f"{label}: a hit of `tensor break`", ours, "a conditional breakpoint", plain
