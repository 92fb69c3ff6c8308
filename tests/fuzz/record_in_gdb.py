"""Runs in GDB, and writes down what the core asks of it, for recording.cpp to replay.

A recording is a list of entries: a tag, then numbers, and strings that start with their length.
Types are numbered in the order of their entries.
"""

import gdb
from tensorpeek_host import core

PAGE = 4096
POINTER, REFERENCE, ARRAY, RECORD = 5, 6, 7, 9  # These are values of the core's Type::Kind.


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
        if kind not in (POINTER, REFERENCE, ARRAY) and "{...}" not in name:
            self.classes[name, size] = self.count
        self.write("type", kind, name, size)
        self.unexplored.append((self.count, info))
        self.count += 1
        return self.count - 1

    def explore_types(self):
        """Records every reachable type, because damaged memory takes a reader to other members."""
        while self.unexplored:
            number, (kind, _, _, type_) = self.unexplored.pop()
            if kind not in (POINTER, REFERENCE, ARRAY, RECORD):
                continue
            target, fields, arguments = core.parts_of_type(type_)
            if target:
                self.write("target", number, self.number_of(target))
            for member, offset, info in fields:
                self.write("field", number, member, offset, self.number_of(info))
            for index, info in enumerate(arguments):
                if info:
                    self.write("argument", number, index, self.number_of(info))

    # core.run_observed calls the next four methods.

    def evaluate(self, expression, info, address, origin, held):
        held = [0] if held is None else [1, held]
        self.write("value", expression, self.number_of(info), address, origin, *held)

    def find_type(self, name, info):
        self.write("named", name, self.number_of(info))

    def find_symbol(self, name, address):
        self.write("symbol", name, address)

    def read(self, address, size):
        for page in sorted(set(range(address - address % PAGE, address + size, PAGE)) - self.pages):
            self.pages.add(page)
            self.write("page", page, bytes(gdb.selected_inferior().read_memory(page, PAGE)))


def variables_in(block):
    outer = [] if block.function else variables_in(block.superblock)
    own = [symbol for symbol in block if symbol.is_argument or symbol.is_variable]
    own.sort(key=lambda symbol: (not symbol.is_argument, symbol.line))
    return outer + [symbol.print_name for symbol in own]


def record(path, operands):
    try:
        variables = variables_in(gdb.selected_frame().block())
    except RuntimeError:  # There is no debug information.
        variables = []
    with open(path, "wb") as file:
        recording = Recording(file)
        core.run("reset", "")
        for operand in dict.fromkeys(variables + operands):
            recording.write("operand", operand)
            for command in ["print", "info"]:
                core.run_observed(recording, command, operand)
        recording.explore_types()
