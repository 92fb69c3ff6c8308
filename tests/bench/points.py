"""Arrays of ten million structs."""

from harness import debuggers, programs
from harness.console import Console

from . import at_fresh_stops
from .peers import READING, reading_time
from .table import Within

# The bytes of each kind of point. The padding is read too.
POINT_BYTES = {"dense": 24, "padded": 16, "uneven": 32}
COUNT = 10_000_000


def rows():
    program = programs.build("bench_clouds.cpp", "-isystem", "/usr/include/eigen3")
    for name in debuggers.INSTALLED:
        with Console(debuggers.find(name), program) as console:
            console.run_to("main")
            for kind, size in POINT_BYTES.items():
                whole_blocks = COUNT * size >> 18 << 18
                reading = reading_time(console, f"{kind}_data", whole_blocks)
                for operand in [kind, *[f"{kind}.x"] * (kind == "padded")]:
                    ours = at_fresh_stops(console, f"tensor stats {operand}", 5)
                    yield f"{name.upper()}: `stats {operand}`", ours, READING, reading, Within(2)
                many, few = (
                    at_fresh_stops(console, f"tensor print {operand}")
                    for operand in [kind, f"few_{kind}"]
                )
                yield f"{name.upper()}: `print {kind}`", many, "2000 points", few, Within(1.5)
