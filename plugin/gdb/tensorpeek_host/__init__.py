"""The parts of the GDB host that GDB accepts only from Python: commands, printers and events."""

import gdb

from . import breakpoints, commands, core, dap, hooks, printers, script, watchpoints, xmethods

gdb.events.clear_objfiles.connect(core.on_launch)
gdb.events.exited.connect(core.on_launch)
gdb.events.new_objfile.connect(core.on_new_library)
gdb.events.stop.connect(core.on_stop)
gdb.events.cont.connect(core.on_resume)
gdb.events.inferior_call.connect(core.on_resume)  # GDB 14 to 17 send no `cont` for a call.
gdb.events.inferior_call.connect(core.on_write)
gdb.events.memory_changed.connect(core.on_write)

breakpoints.register()
watchpoints.register()
hooks.register()
printers.register()
dap.register()
xmethods.register()
commands.register()
script.register()
