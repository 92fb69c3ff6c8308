"""Runs commands in the emulated machine as if on this one, with their input, output and status.

    emulated_link.py run SOCKET COMMAND...    here, once for each command
    emulated_link.py serve PORT               in the machine

`route` joins the two, so that all commands share the machine's one serial port.
"""

import contextlib
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import threading

# The first three kinds of message are the streams with those numbers. An empty one ends a stream.
INPUT, OUTPUT, ERRORS, START, KILL, EXIT = range(6)
_HEADER = struct.Struct("<IBI")  # job, kind, size


class Channel:
    def __init__(self, reading, writing):
        self._reading, self._writing, self._lock = reading, writing, threading.Lock()

    def send(self, job, kind, data=b""):
        with self._lock:
            _write_all(self._writing, _HEADER.pack(job, kind, len(data)) + data)

    def forward(self, job, kind, descriptor):
        while data := os.read(descriptor, 1 << 15):
            self.send(job, kind, data)
        self.send(job, kind)

    def __iter__(self):
        with open(self._reading, "rb", closefd=False) as file, contextlib.suppress(ConnectionError):
            while len(header := file.read(_HEADER.size)) == _HEADER.size:
                job, kind, size = _HEADER.unpack(header)
                yield job, kind, file.read(size)


def _write_all(descriptor, data):
    while data:
        data = data[os.write(descriptor, data) :]


def in_background(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def run(path, *command):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        channel = Channel(connection.fileno(), connection.fileno())
        request = [command, os.getcwd(), dict(os.environ), os.path.sameopenfile(OUTPUT, ERRORS)]
        channel.send(0, START, json.dumps(request).encode())
        in_background(channel.forward, 0, INPUT, INPUT)
        for _, kind, data in channel:
            if kind == EXIT:
                return int(data)
            _write_all(kind, data)
    return "the emulated machine has stopped"


def route(listener, machine):
    """Passes messages between the machine and each `run`, until the machine stops."""
    clients = {}

    def attend(job, connection):
        with connection, contextlib.suppress(OSError):
            client = clients[job] = Channel(connection.fileno(), connection.fileno())
            for _, kind, data in client:
                machine.send(job, kind, data)
            del clients[job]
            machine.send(job, KILL)

    def accept():
        with contextlib.suppress(OSError):
            for job in range(1, 1 << 32):
                in_background(attend, job, listener.accept()[0])

    in_background(accept)
    for job, kind, data in machine:
        with contextlib.suppress(KeyError, OSError):
            clients[job].send(job, kind, data)


def serve(path):
    port = os.open(path, os.O_RDWR)
    channel, processes = Channel(port, port), {}

    def attend(job, process):
        streams = {OUTPUT: process.stdout, ERRORS: process.stderr}
        for thread in [
            in_background(channel.forward, job, kind, stream.fileno())
            for kind, stream in streams.items()
            if stream
        ]:
            thread.join()
        status = process.wait()
        del processes[job]
        channel.send(job, EXIT, b"%d" % (status if status >= 0 else 128 - status))

    def start(job, command, directory, environment, has_one_stream):
        try:
            processes[job] = subprocess.Popen(
                command, cwd=directory, env=os.environ | environment, bufsize=0, start_new_session=True,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if has_one_stream else subprocess.PIPE,
            )  # fmt: skip
        except OSError as error:
            channel.send(job, ERRORS, f"{error}\n".encode())
            channel.send(job, EXIT, b"127")
        else:
            in_background(attend, job, processes[job])

    channel.send(0, START)  # The machine is ready.
    for job, kind, data in channel:
        with contextlib.suppress(KeyError, OSError):  # The job may have ended.
            if kind == START:
                start(job, *json.loads(data))
            elif kind == KILL:
                os.killpg(processes[job].pid, signal.SIGKILL)
            elif data:
                _write_all(processes[job].stdin.fileno(), data)
            else:
                processes[job].stdin.close()


if __name__ == "__main__":
    sys.exit({"run": run, "serve": serve}[sys.argv[1]](*sys.argv[2:]))
