"""Walks through tests/programs/stepped.cpp, and sorts all that is shown into right, wrong and absent."""

import collections
import re

from .console import Console

_TENSOR = re.compile(
    r"(?<![\w.])(\w+) = [^=\n]*?float64\[[\d, ]*\] (\[.*?\]\]?|<)|(\w+) = (?:@\w+: |0x\w+ )?<"
)
_NUMBER = re.compile(r"[a-z](\d+)$")
BY_COMMAND = ["plain14", "several13[1]", "inner3", "later4", "bound12"]


class Tally(collections.Counter):
    def __init__(self):
        super().__init__(right=0, absent=0)
        self.wrong = []

    def add(self, name, values, turn, where):
        """`values` is None if none are shown."""
        expected = 100 * int(_NUMBER.search(name)[1]) + turn
        if values is None:
            self["absent"] += 1
        elif (
            set(re.findall(r"[^\[\], \n]+", values)) <= {f"{expected}", f"{expected}."}
            and values != "[]"
        ):
            self["right"] += 1
        else:
            self.wrong.append(f"{name} = {values} on turn {turn}, {where()}")


def _look(console, tally):
    """At the variables of the selected frame, as a pane lists them and as commands name them."""
    turn = int(console.either("target variable turn", "p turn").rpartition(" ")[2])

    def where():
        return console.either("frame info", "frame\np $pc")

    listing = console.either("frame variable", "info locals")
    if re.search(r"\bthis = ", listing + console.either("version", "info args")):
        listing = console.either("frame variable *this", "p *this")
    for shown, values, absent in _TENSOR.findall(listing):
        if _NUMBER.search(shown or absent):
            tally.add(shown or absent, values if values.startswith("[") else None, turn, where)
    for operand in BY_COMMAND:
        name = operand.partition("[")[0]
        if f"{name} = " in listing:
            values = console.tensor(f"print {operand}").partition("\n")[2]
            tally.add(name, values if values.startswith("[") else None, turn, where)


def walk(debugger, program, command, console_type=Console):
    """`command` is `next`, `nexti`, or `continue` to look from each call that the program makes."""
    tally = Tally()
    with console_type(debugger, program) as console:
        console.run_to("work").either("breakpoint delete -f", "delete")
        console("b Layer::Layer")
        if command == "continue":
            console.set_breakpoint("value"), console.set_breakpoint("use")
        while "exited" not in console(command):
            frames = re.findall(r"^[ *]*(?:frame )?#(\d+)(.*)", console("bt"), re.M)
            if not any(re.search(r"\bwork ?\(", text) for _, text in frames):
                break
            for number, text in frames:
                if re.search(r"[ `](Layer::Layer|Layer|work|inlined) ?\(", text):
                    console.either(f"frame select {number}", f"frame {number}")
                    _look(console, tally)
            console.either("frame select 0", "frame 0")
    return tally
