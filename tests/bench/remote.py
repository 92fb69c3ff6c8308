"""Round trips to gdbserver and lldb-server."""

from harness import debuggers
from harness.console import Console
from harness.remote import round_trips

from .interfaces import buffers_program, torch_program
from .table import Within


def rows():
    jobs = {
        torch_program(): {
            "`p` of a tensor, 3×4": "p small",
            "`p` of a tensor, 1000×1000": "p million",
            "`p` of a view, 10⁵×10⁶": "p huge",
        },
        buffers_program(): {
            "`p` of Eigen, 1000×1000": "p large",
            "a buffer, 8192×8192": "tensor print floats --shape 8192,8192",
        },
    }
    for name in debuggers.INSTALLED:
        for program, commands in jobs.items():
            with Console(debuggers.find(name), program) as console, console.served():
                console.continue_to("main")
                for job, command in commands.items():
                    trips = round_trips(console, command)
                    yield f"{name.upper()}: {job}", trips, "ten", 10, Within(1.2), "round trips"
