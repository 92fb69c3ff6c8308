"""Runs in GDB, and writes down what the core asks of it, for recording.cpp to replay.

A recording is a list of entries: a tag, then numbers, and strings that start with their length.
Types are numbered in the order of their entries.
"""

import contextlib
from unittest import mock

import gdb
from tensorpeek_host import core, datatypes, debugger, timeline

PAGE = 4096


class Recording:
    def __init__(self, file):
        self.file, self.count, self.classes, self.unexplored, self.pages = file, 0, {}, [], set()

    def write(self, tag, *items):
        items = (item.encode() if isinstance(item, str) else item for item in items)
        words = (b"%d" % i if isinstance(i, int) else b"%d %s" % (len(i), i) for i in items)
        self.file.write(b" ".join([tag.encode(), *words]) + b"\n")

    def number_of(self, info):
        kind, name, size, *_ = info
        if (name, size) in self.classes:
            return self.classes[name, size]
        if (
            kind not in (datatypes.POINTER, datatypes.REFERENCE, datatypes.ARRAY)
            and "{...}" not in name
        ):
            self.classes[name, size] = self.count
        self.write("type", kind, name, size)
        self.unexplored.append((self.count, info))
        self.count += 1
        return self.count - 1

    def explore_types(self):
        """All that can be reached, as damaged memory takes a reader to other members."""
        while self.unexplored:
            number, (kind, name, _, type_, _) = self.unexplored.pop()
            if kind in (datatypes.POINTER, datatypes.REFERENCE, datatypes.ARRAY):
                self.write("target", number, self.number_of(datatypes.target(type_)))
            if kind != datatypes.RECORD:
                continue
            for member, offset, info in datatypes.fields(type_):
                self.write("field", number, member, offset, self.number_of(info))
            for index in range(2 if "<" in name else 0):  # no reader asks for a later one
                if info := datatypes.template_argument(type_, index):
                    self.write("argument", number, index, self.number_of(info))

    def evaluate(self, value, expression, _may_call):
        if value and isinstance(value[0], tuple):
            info, address, held, origin, _ = value
            held = [0] if held is None else [1, held]
            self.write("value", expression, self.number_of(info), address, origin, *held)

    def find_type(self, info, name):
        if info:
            self.write("named", name, self.number_of(info))

    def find_symbol(self, addresses, name, _library):
        for address in addresses:
            self.write("symbol", name, address)

    def read(self, was_read, address, into):
        pages = range(address - address % PAGE, address + len(into), PAGE) if was_read else []
        for page in sorted(set(pages) - self.pages):
            self.pages.add(page)
            self.write("page", page, bytes(gdb.selected_inferior().read_memory(page, PAGE)))

    def overhear(self, name):
        """Passes each answer of the host's function to our method of that name."""
        function = getattr(debugger, name)

        def overheard(*arguments):
            answer = function(*arguments)
            getattr(self, name)(answer, *arguments)
            return answer

        return mock.patch.object(debugger, name, overheard)


def record(path, operands):
    with open(path, "wb") as file, contextlib.ExitStack() as patches:
        recording = Recording(file)
        for name in ["evaluate", "find_type", "find_symbol", "read"]:
            patches.enter_context(recording.overhear(name))
        # Of a new core file, nothing is remembered and nothing is read behind GDB's back.
        new_core = (timeline.CORE, 0, 0, 0, 0, 0, 0, 8)
        patches.enter_context(mock.patch.object(debugger, "process", lambda: new_core))
        core.run("reset", "")
        variables = [name for name, *_ in debugger.selected_frame()[0].declarations()]
        for operand in dict.fromkeys(variables + operands):
            recording.write("operand", operand)
            for command in ["print", "info"]:
                with contextlib.suppress(gdb.GdbError):
                    core.run(command, operand)
        recording.explore_types()
