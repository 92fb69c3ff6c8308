"""Finding every tensor in a heap of 1.2 GB."""

from . import at_fresh_stops, python_in
from .interfaces import each_interface, torch_program
from .peers import NUMPY, gdb_with_numpy
from .table import Faster

HEAPS = {"tensors": {"TENSOR_MB": "1200"}, "other data": {"OTHER_MB": "1200"}}

# It finds the candidates, and does not check or describe them.
SCAN = """
def scan():
    vtable = int(gdb.parse_and_eval("**(unsigned long **) &small"))
    found = []
    for line in open(f"/proc/{gdb.selected_inferior().pid}/maps"):
        extent, access = line.split()[:2]
        begin, end = (int(word, 16) for word in extent.split("-"))
        for start in range(begin, end, 1 << 24) if access.startswith("rw") else []:
            words = read(start, min(end - start, 1 << 24), np.uint64)
            found += list(start + 8 * np.flatnonzero(words == vtable))
    assert len(found) >= 4
"""


def rows():
    for contents, environment in HEAPS.items():
        with gdb_with_numpy(torch_program(), **environment) as console:
            assert python_in(console, SCAN) == ""
            peer = at_fresh_stops(console, "python scan()", 3)
        for label, _, time, _ in each_interface(torch_program(), **environment):
            ours = time("tensor list --all", 3)
            yield f"{label}: `list --all`, a heap of {contents}", ours, NUMPY, peer, Faster(8)
