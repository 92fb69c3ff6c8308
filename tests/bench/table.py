"""A group's results as Markdown: a line for each comparison, and a column for each interface."""

from typing import NamedTuple


class Faster(float):
    """A target: at least this many times faster than a peer."""

    def __str__(self):
        return f"{self:g}× faster"

    def is_met(self, ours, theirs):
        return theirs / ours >= self


class Within(float):
    """A target: at most this many times a floor."""

    def __str__(self):
        return f"within {self:g}×"

    def is_met(self, ours, theirs):
        return ours / theirs <= self


class Adds(float):
    """A target: at most this many seconds more."""

    def __str__(self):
        return f"adds under {self * 1e3:g} ms"

    def is_met(self, ours, theirs):
        return ours - theirs <= self


class Row(NamedTuple):
    job: str  # `INTERFACE: what was done`
    ours: float
    other: str
    theirs: float
    target: Faster | Within | Adds | None = None
    unit: str = "ms"  # for which the two are in seconds

    def cell(self):
        scale = 1e3 if self.unit == "ms" else 1
        text = f"{_digits(self.ours * scale)} / {_digits(self.theirs * scale)}"
        if not isinstance(self.target, Adds):
            low, high = sorted([self.ours, self.theirs])
            ratio = {Faster: self.theirs / self.ours, Within: self.ours / self.theirs}
            text += f" ({_digits(ratio.get(type(self.target), high / low), 2)}×)"
        missed = self.target and not self.target.is_met(self.ours, self.theirs)
        return f"**{text}**" if missed else text


def _digits(number, count=3):
    return f"{float(f'{number:.{count}g}'):g}"


def markdown(rows):
    interfaces, lines = {}, {}
    for row in rows:
        interface, _, job = row.job.partition(": ")
        interfaces[interface] = True
        job += "" if row.unit == "ms" else f" ({row.unit})"
        lines.setdefault((job, row.other, str(row.target or "")), {})[interface] = row.cell()
    table = [
        ["Job", "Compared with", "Target", *interfaces],
        ["---"] * 3 + ["--:"] * len(interfaces),
        *([*key, *(cells.get(name, "") for name in interfaces)] for key, cells in lines.items()),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in table)
