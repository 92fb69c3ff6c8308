"""The function that the condition of a `tensor break` breakpoint calls; see breakpoints.cpp."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

import gdb

from . import core

_FUNCTION = "_tensor_find"
_CALL = re.compile(rf"""\${_FUNCTION}\((?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')\)""")

_calls: dict[int, str] = {}  # by the number of the breakpoint
_until_stop = contextlib.ExitStack()


def text_of(string: gdb.Value) -> str:
    if string.type.code == gdb.TYPE_CODE_STRING:  # A Fortran string has no terminator.
        string = string.cast(gdb.lookup_type("character").array(string.type.sizeof - 1))
    return string.string()


def _is_ignored(test: str) -> bool:
    """Whether GDB will pass over this hit, because the breakpoint has an ignore count."""
    in_c = test.replace("\\", "\\\\").replace('"', '\\"')
    in_fortran = test.replace("'", "''")
    calls = (f'${_FUNCTION}("{in_c}")', f"${_FUNCTION}('{in_fortran}')")
    own = [b for b in gdb.breakpoints() if b.enabled and _calls.get(b.number) in calls]
    return bool(own) and all(b.ignore_count for b in own)


@contextlib.contextmanager
def _safe_for_calls(test: str) -> Iterator[None]:
    """Before GDB 15, a call in a condition fails unless the other threads are held, and then leaves
    them stopped. GDB starts them again when it has stepped over the breakpoint in place.

    cuda-gdb needs none of this. It refuses to hold threads, and a command that fails in a condition
    brings the prompt back while the program runs.
    """
    if core.gdb_version() >= 15 or hasattr(gdb, "cuda"):
        yield
        return
    resumes = core.resumes()
    locking = gdb.parameter("scheduler-locking") if "(" in test else None
    if locking:
        core.output_of("set scheduler-locking on")
    try:
        yield
    finally:
        if locking:
            core.output_of(f"set scheduler-locking {locking}")
    displaced = gdb.parameter("displaced-stepping")
    # The test itself counts as one resume.
    if core.resumes() > resumes + 1 and displaced is not False:
        core.output_of("set displaced-stepping off")
        undo = f"set displaced-stepping {'on' if displaced else 'auto'}"
        _until_stop.callback(core.output_of, undo)


class _Find(gdb.Function):
    """Whether 'tensor find' finds anything, as in $_tensor_find("loss nan")."""

    def invoke(self, test: gdb.Value) -> bool:  # type: ignore[override]
        try:
            with _safe_for_calls(text_of(test)):
                reason = core.reason_to_stop(text_of(test))
        except KeyboardInterrupt:
            reason = "interrupted"
        if reason is not None and not _is_ignored(text_of(test)):
            gdb.write(reason + "\n")
        return reason is not None


def _keep_test(changed: gdb.Breakpoint) -> None:
    """Combines a condition that the user sets with the test. Removing the condition removes both."""
    if changed.number not in _calls and not changed.condition:
        return
    if call := _CALL.search(changed.condition or ""):
        _calls[changed.number] = call[0]
    elif not changed.condition:
        del _calls[changed.number]
    elif changed.number in _calls:
        call_text = _calls[changed.number]
        both = ".and." if call_text.endswith("')") else "&&"
        # The user may have forced a condition that GDB cannot check, so this one is forced too.
        core.output_of(
            f"condition -force {changed.number} ({changed.condition}) {both} {call_text}"
        )


def register() -> None:
    _Find(_FUNCTION)
    gdb.events.stop.connect(lambda _event: _until_stop.close())
    gdb.events.breakpoint_created.connect(_keep_test)
    gdb.events.breakpoint_modified.connect(_keep_test)
