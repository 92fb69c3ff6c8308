"""The debugger's memory over many stops, with tensors expanded in a pane. `-s` shows the figures."""

import pytest
from harness import debuggers, libtorch, limits, packages
from harness.panes import Dap, Mi

WARM_UP = 50
NAMES = ["tensor", "matrix"]


def expand(pane, row):
    """Opens its first child and that one's first, as far as there are any. Gives the last text."""
    for _ in range(2):
        children = pane.children(row) if row.handle else {}
        row = next(iter(children.values()), row)
    return row.value


def look(pane, held):
    """MI's clients either keep their variables and update them, or make new ones. This does both."""
    if held:
        pane.changes()
    variables = pane.locals()
    shown = [expand(pane, variables[name]) for name in NAMES]
    if held:
        for row in variables.values():
            pane.request(f"-var-delete {row.key}")
    return shown


def growth(debugger, protocol, stops, plugin):
    """In bytes for each stop."""
    packages.apt("libeigen3-dev")
    program = libtorch.build("endless.cpp", "-isystem/usr/include/eigen3")
    with protocol(debugger, program, "turn", plugin=plugin) as pane:
        held = protocol is Mi and [expand(pane, pane.watch(name)) for name in NAMES]
        for turn in range(WARM_UP + stops):
            if turn == WARM_UP:
                before = limits.memory(pane.process.pid)
            shown = look(pane, held)
            assert not plugin or shown == [str(turn)] * 2
            pane.resume()
        return (limits.memory(pane.process.pid) - before) / stops


# In this program, LLDB 19 grows by 1.4 MB at each stop even with no plugin.
@pytest.mark.parametrize("stops", [200, pytest.param(10_000, marks=pytest.mark.matrix)])
@pytest.mark.parametrize("name, protocol", [("lldb-22", Dap), ("gdb-18.1", Dap), ("gdb", Mi)])
def test_memory_stays_flat(name, protocol, stops):
    ours, own = (growth(debuggers.find(name), protocol, stops, plugin) for plugin in (True, False))
    print(f"\n{name}, {protocol.__name__}: {ours:.0f} bytes a stop, and {own:.0f} with no plugin")
    kept_texts = 512 * (name == "lldb-22")  # LLDB keeps each distinct text that it gives to an IDE
    assert (ours - own - kept_texts) * stops < 2 << 20
