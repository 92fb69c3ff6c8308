"""For what GDB tells only through its commands."""

import re

import gdb


def report(command: str) -> str:
    """The command's output, or nothing if it fails."""
    try:
        text = gdb.execute(command, to_string=True)
    except gdb.error:
        return ""
    except UnicodeDecodeError as error:  # as for the name of a mapped file
        text = error.object.decode(errors="surrogateescape")
    if not text.startswith('~"'):
        return text
    # Under MI, GDB 18 gives it as the records that it would send to the IDE.
    records = "".join(re.findall(r'^~"(.*)"$', text, re.M))
    return records.encode(errors="surrogateescape").decode("unicode_escape")
