"""A real debugger's command line, the same for LLDB and GDB."""

import contextlib
import os
import re
import select
import signal
import socket
import subprocess
import time

from . import SLOWDOWN

_END = "end_of_reply"
# LLDB may say that the program has ended after it has answered the next command.
_END_LINE = re.compile(rf"""['"]{_END}['"].*\n(Process \d+ (exited |detached).*\n)?$""".encode())
# LLDB misreads some of g++'s debug information, and says so at a time of its own choosing. The
# same goes for a pending breakpoint that it has resolved.
_NOISE = re.compile(
    rb"(error: .* DW_TAG_member '\w+' refers to type |warning: .* DW_AT_specification).*\n+"
    rb"|\d+ locations? added to breakpoint \d+\n"
)


class Console:
    def __init__(self, debugger, program=None, *options, plugin=True):
        self.debugger, self.program, self.is_lldb = debugger, program, debugger.is_lldb
        if self.is_lldb:  # reading a file, LLDB waits for each command as it would in a script
            options = ["-x", "-b", *options, "-o", "command source -e false -c false /dev/stdin"]
            setup = ["settings set auto-confirm true", "settings set interpreter.echo-commands false",
                     "settings set target.output-path /dev/null", "settings set target.error-path /dev/null"]  # fmt: skip
        else:
            options = ["-q", "-nx", "-iex", "set prompt", *options]
            setup = ["set confirm off", "set width 0", "set height 0", "set breakpoint pending on"]
        self.process = subprocess.Popen(
            [debugger.path, *options, *([program.path] if program else [])],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env=debugger.environment, start_new_session=True,
        )  # fmt: skip
        for command in setup:
            self(command)
        if plugin:
            assert self(debugger.load_command) == ""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(10 * SLOWDOWN)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.stdout.close()

    def __call__(self, command, timeout=120):
        """The command's output and errors."""
        self.send(command)
        return self.reply(timeout)

    def send(self, command):
        self._command = command
        self.process.stdin.write(f"{command}\n{_END}\n".encode())
        self.process.stdin.flush()

    def wait_for(self, words, timeout=60):
        """Drops the output of a running command, up to the end of the line with these words."""
        output = b""
        while not (words in output and output.endswith(b"\n")):
            assert select.select([self.process.stdout], [], [], timeout * SLOWDOWN)[0], output
            byte = os.read(self.process.stdout.fileno(), 1)
            assert byte, output
            output += byte

    def reply(self, timeout):
        reply, deadline = bytearray(), time.monotonic() + timeout * SLOWDOWN
        while not _END_LINE.search(reply[-300:]):
            ready = select.select(
                [self.process.stdout], [], [], max(deadline - time.monotonic(), 0)
            )[0]
            chunk = os.read(self.process.stdout.fileno(), 1 << 20) if ready else b""
            assert chunk, (
                f"the debugger hung or died in {self._command!r}:\n{reply[-3000:].decode(errors='replace')}"
            )
            reply += chunk
            if re.search(b" DW_| added to ", reply[-len(chunk) - 300 :]):
                reply = bytearray(_NOISE.sub(b"", reply))
        lines = reply.decode(errors="replace").splitlines()
        return "\n".join(
            line for line in lines if not line.startswith("(lldb) ") and _END not in line
        )

    def either(self, lldb, gdb):
        return self(lldb if self.is_lldb else gdb)

    def p(self, expression):
        """What `p` shows, without the debugger's own type, address and `$1 =` before it."""
        prefix = r"^(\(.*?\) )?(\$\d+ = |[\w.]+ = )?(\(.*?\*\) )?(0x[0-9a-f]+ )?"
        return re.sub(prefix, "", self(f"p {expression}"))

    def tensor(self, line):
        """What a `tensor` command gives, without LLDB's `error: `."""
        return self(f"tensor {line}").removeprefix("error: ")

    def set_breakpoint(self, mark):
        assert "Breakpoint" in self(f"b {self.program.location(mark)}")

    def break_on_entry(self, symbol):
        """At the first instruction, where the arguments are still in their registers."""
        reply = self.either(f"breakpoint set -K false -n {symbol}", f"break *{symbol}")
        assert "Breakpoint" in reply, reply

    def run_to(self, mark, *arguments, **environment):
        for name, value in environment.items():
            self.either(
                f"settings set target.env-vars {name}={value}", f"set environment {name}={value}"
            )
        self.set_breakpoint(mark)
        words = " ".join(map(str, arguments))
        return self._stopped_at(
            mark, self.either(f"run {words}", f"run {words} </dev/null >/dev/null 2>&1")
        )

    def continue_to(self, mark):
        self.either("breakpoint delete -f", "delete")
        self.set_breakpoint(mark)
        return self._stopped_at(mark, self("continue"))

    def _stopped_at(self, mark, output):
        assert self.program.location(mark) in output, output
        return self

    @contextlib.contextmanager
    def served(self, *arguments):
        """Starts the program under a debug server on loopback, and connects to that."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        server = (
            [self.debugger.path.with_name("lldb-server"), "gdbserver"]
            if self.is_lldb
            else ["gdbserver"]
        )
        command = [*server, address, self.program.path, *arguments]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            try:  # both debuggers retry until the server listens
                self.either(f"gdb-remote {address}", f"set sysroot /\ntarget remote {address}")
                yield self
                self("kill")
            finally:
                process.kill()

    def kill(self):
        """LLDB learns that the process has ended on another thread, which this waits for."""
        self("kill")
        deadline = time.monotonic() + 10 * SLOWDOWN
        while self.is_lldb and time.monotonic() < deadline:
            if not re.search(r"Process \d+ stopped", self("process status")):
                break

    def open_core(self, path):
        self.either(f"target create {self.program.path} --core {path}", f"core-file {path}")
        return self

    def program_pid(self):
        status = self.either("process status", "inferior")
        return int(re.search(r"[Pp]rocess (\d+)", status)[1])

    def select_frame(self, function):
        """Selects the frame of `function` in the current thread."""
        number = re.search(rf"#(\d+).*[ `]{function}( ?\(| at )", self("bt"))[1]
        self.either(f"frame select {number}", f"frame {number}")
        return self
