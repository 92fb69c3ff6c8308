"""What a command costs over a debug server's link."""

import re
import tempfile


def _packets_sent(console, command):
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        console.either(f"log enable -f {log.name} gdb-remote packets", "set debug remote 1")
        output = console(command)
        console.either("log disable gdb-remote", "set debug remote 0")
        return len(re.findall(r"(?:send|Sending) packet", log.read() + output))


def round_trips(console, command, to_next_stop="continue"):
    """At a fresh stop, once what lasts for the whole run has been learnt."""
    _packets_sent(console, command)
    console(to_next_stop)
    return _packets_sent(console, command)
