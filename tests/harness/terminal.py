"""A debugger on a pseudo-terminal, for colours and Ctrl-C."""

import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time


class Terminal:
    def __init__(self, debugger, program, commands, **environment):
        options = ["-x"] if debugger.is_lldb else ["-q", "-nx", "-iex", "set height 0"]
        for command in [
            debugger.load_command,
            *commands,
            *([] if debugger.is_lldb else ["set height 24"]),
        ]:
            options += ["-o" if debugger.is_lldb else "-ex", command]
        self.prompt = "(lldb) " if debugger.is_lldb else "gdb) "
        self.pid, self._fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
            variables = {**debugger.environment, "TERM": "xterm-256color", **environment}
            os.execve(debugger.path, [debugger.path, *options, program.path], variables)
        self._unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self._fd)

    def type(self, keys):
        os.write(self._fd, keys.encode())

    def enter(self, command):
        self.read_to(self.prompt)
        self.type(command + "\n")

    def read_to(self, text, timeout=30):
        """What has been shown since the last call, up to the end of `text`."""
        deadline = time.monotonic() + timeout
        while text.encode() not in self._unread:
            ready = select.select([self._fd], [], [], max(deadline - time.monotonic(), 0))[0]
            assert ready and time.monotonic() < deadline, (
                f"{text!r} did not appear after {self._unread[-2000:]!r}"
            )
            self._unread += os.read(self._fd, 1 << 16)
        before, _, self._unread = self._unread.partition(text.encode())
        return before.decode() + text
