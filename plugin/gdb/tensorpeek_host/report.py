"""For what GDB tells or does only through its commands."""

import contextlib
import re
from typing import Callable, Iterator

import gdb


def decoded(get_text: Callable[[], str]) -> str:
    """GDB raises an error for a name that is not UTF-8. This keeps its bytes."""
    try:
        return get_text()
    except UnicodeDecodeError as error:
        return error.object.decode(errors="surrogateescape")


def report(command: str) -> str:
    """The command's output, or nothing if it fails."""
    try:
        text = decoded(lambda: gdb.execute(command, to_string=True))
    except gdb.error:
        return ""
    if not text.startswith('~"'):
        return text
    # Under MI, GDB 18 gives it as the records that it would send to the IDE.
    records = "".join(re.findall(r'^~"(.*)"$', text, re.M))
    return records.encode(errors="surrogateescape").decode("unicode_escape")


def language() -> str:
    return "".join(re.findall(r'(\S+)"\.', report("show language"))[:1])


@contextlib.contextmanager
def setting(name: str, value: str) -> Iterator[None]:
    """Changes a setting for a while. Each `set` is reported to an IDE, so a needless one is left out."""
    try:
        before = gdb.parameter(name)
    except RuntimeError:  # some exist only in a GDB for one processor
        before = value
    if isinstance(before, bool):
        before = "on" if before else "off"
    if before != value:
        gdb.execute(f"set {name} {value}")
    try:
        yield
    finally:
        if before != value:
            gdb.execute(f"set {name} {'unlimited' if before is None else before}")
