"""The GDB host. It translates between GDB's Python API and the C++ core, and decides nothing."""

import gdb

from . import commands, core, debugger, printers

core.start(debugger, gdb.GdbError)
printers.register()
commands.register()
