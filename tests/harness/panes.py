"""An IDE's variable pane, through the Debug Adapter Protocol or GDB/MI."""

import codecs
import itertools
import json
import os
import re
import select
import signal
import subprocess
from dataclasses import dataclass

from . import SLOWDOWN


@dataclass
class Row:
    name: str
    value: str
    handle: object  # false if it cannot be expanded
    parent: object = None
    key: str = ""
    expression: str = ""  # what "Add to Watch" would add


class _Client:
    def _spawn(self, command, debugger):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            env=debugger.environment, start_new_session=True, bufsize=0,
        )  # fmt: skip
        self._unread = bytearray()

    def _read_until(self, found):
        while not (result := found(self._unread)):
            ready = select.select([self.process.stdout], [], [], 60 * SLOWDOWN)[0]
            chunk = os.read(self.process.stdout.fileno(), 1 << 20) if ready else b""
            assert chunk, "the debugger hung or died"
            self._unread += chunk
        return result

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def at(self, row, *names):
        for name in names:
            row = self.children(row)[name]
        return row

    def values(self, row):
        return {name: child.value for name, child in self.children(row).items()}


class Dap(_Client):
    def __init__(self, debugger, program, mark, arguments=(), plugin=True):
        self.is_lldb, self.events, self._sequence = debugger.is_lldb, [], itertools.count(1)
        load = [debugger.load_command] if plugin else []
        if self.is_lldb:
            adapter = "lldb-dap" if debugger.version >= 18 else "lldb-vscode"
            self._spawn([debugger.path.with_name(adapter)], debugger)
        else:
            self._spawn(
                [debugger.path, "-nx", "-q", "-i=dap", *(f"-iex={line}" for line in load)], debugger
            )
        self.request(
            "initialize",
            adapterID="test",
            pathFormat="path",
            linesStartAt1=True,
            supportsVariableType=True,
        )
        launch = {"program": str(program.path), "args": list(arguments), "initCommands": load}
        launches_at_once = not self.is_lldb and debugger.version == 15
        if not launches_at_once:
            self._send("launch", launch)
        self._event("initialized")
        self.request(
            "setBreakpoints",
            source={"path": str(program.source)},
            breakpoints=[{"line": program.line(mark)}],
        )
        self.request("configurationDone")
        if launches_at_once:
            self._send("launch", launch)
        self._stopped()

    def _send(self, command, arguments):
        sequence = next(self._sequence)
        body = json.dumps(
            {"seq": sequence, "type": "request", "command": command, "arguments": arguments}
        ).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        return sequence

    def _receive(self):
        header = self._read_until(re.compile(rb"Content-Length: (\d+)\r\n\r\n").search)
        end = header.end() + int(header[1])
        self._read_until(lambda unread: len(unread) >= end)
        message, self._unread = json.loads(self._unread[header.end() : end]), self._unread[end:]
        if message["type"] == "event":
            self.events.append(message)
        return message

    def request(self, command, **arguments):
        sequence = self._send(command, arguments)
        while (message := self._receive()).get("request_seq") != sequence:
            pass
        assert message["success"], message
        return message.get("body")

    def _event(self, name):
        while not (found := [event for event in self.events if event["event"] == name]):
            self._receive()
        self.events.clear()
        return found[0].get("body")

    def _stopped(self):
        self._thread = self._event("stopped")["threadId"]
        self._frame = self.request("stackTrace", threadId=self._thread, levels=1)["stackFrames"][0][
            "id"
        ]

    def step(self):
        self.request("next", threadId=self._thread)
        self._stopped()

    def resume(self):
        self.request("continue", threadId=self._thread)
        self._stopped()

    def _rows(self, reference):
        variables = self.request("variables", variablesReference=reference)["variables"]
        return {
            v["name"]: Row(
                v["name"],
                v["value"].lstrip(),
                v["variablesReference"],
                reference,
                expression=v.get("evaluateName", ""),
            )
            for v in variables
        }

    def locals(self):
        scopes = self.request("scopes", frameId=self._frame)["scopes"]
        return self._rows(
            next(scope["variablesReference"] for scope in scopes if scope["name"] == "Locals")
        )

    def children(self, row):
        return self._rows(row.handle)

    def watch(self, expression, context="watch"):
        body = self.request("evaluate", expression=expression, frameId=self._frame, context=context)
        return Row(expression, body["result"].lstrip(), body["variablesReference"])

    def command(self, line):
        return self.watch(f"`{line}" if self.is_lldb else line, "repl").value

    def assign(self, row, value):
        """Returns the row's new text."""
        body = self.request(
            "setVariable", variablesReference=row.parent, name=row.name, value=value
        )
        return body.get("value", body.get("result")).lstrip()  # as lldb-dap 18 and 19 name it


def _c_string(quoted):
    return codecs.escape_decode(quoted[1:-1].encode())[0].decode(errors="replace")


def _mi_records(text):
    """The name="value" pairs in each innermost pair of braces."""
    string = r'"(?:[^"\\]|\\.)*"'
    groups = re.findall(rf"\{{((?:{string}|[^{{}}\"])*)\}}", text)
    return [
        {name: _c_string(value) for name, value in re.findall(rf"([\w-]+)=({string})", group)}
        for group in groups
    ]


class Mi(_Client):
    is_lldb = False

    def __init__(self, debugger, program, mark, arguments=(), plugin=True):
        load = [f"-iex={debugger.load_command}"] if plugin else []
        self._spawn([debugger.path, "-nx", "-q", "-i=mi", *load, program.path], debugger)
        self.request("-enable-pretty-printing")
        self.request(f"-break-insert {program.location(mark)}")
        self.request(f"-exec-arguments {' '.join(arguments)} </dev/null >/dev/null 2>&1")
        self.request("-exec-run", until=rb"\*stopped")

    def request(self, command, until=rb"\^(done|error)"):
        self.process.stdin.write(f"{command}\n".encode())
        end = self._read_until(re.compile(rb"^" + until + rb".*\n", re.M).search)
        reply, self._unread = (
            self._unread[: end.end()].decode(errors="replace"),
            self._unread[end.end() :],
        )
        assert "^error" not in reply, reply
        return reply

    def step(self):
        self.request("-exec-next", until=rb"\*stopped")

    def resume(self):
        self.request("-exec-continue", until=rb"\*stopped")

    def _row(self, name, record):
        expandable = (
            record["numchild"] != "0"
            or record.get("has_more") == "1"
            or record.get("dynamic") == "1"
        )
        return Row(name, record["value"], expandable and record["name"], key=record["name"])

    def watch(self, expression, context="watch"):
        reply = self.request(f"-var-create - * {json.dumps(expression)}")
        return self._row(expression, _mi_records("{" + reply.rpartition("^done")[2] + "}")[0])

    def locals(self):
        return {
            r["name"]: self.watch(r["name"])
            for r in _mi_records(self.request("-stack-list-variables 0"))
        }

    def children(self, row):
        reply = self.request(f"-var-list-children --all-values {json.dumps(row.handle)}")
        records = _mi_records(reply.rpartition("^done")[2])
        return {record["exp"]: self._row(record["exp"], record) for record in records}

    def changes(self):
        return dict(
            re.findall(
                r'name="([^"]*)",value="([^"]*)"', self.request("-var-update --all-values *")
            )
        )

    def command(self, line):
        reply = self.request(f"-interpreter-exec console {json.dumps(line)}")
        return "".join(_c_string(text) for text in re.findall(r'^~(".*")$', reply, re.M))

    def assign(self, row, value):
        return re.search(r'value="(.*)"', self.request(f"-var-assign {row.key} {value}"))[1]
