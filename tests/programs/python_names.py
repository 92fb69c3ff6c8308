"""Holds arrays in each kind of place that Python has, writes down what they are, and aborts."""

import collections
import dataclasses
import faulthandler
import functools
import json
import os
import sys
import threading
import types

import numpy as np

numbers = iter(range(0, 10_000, 10))


def new():
    return np.arange(3) + next(numbers)


class Plain:
    shared = new()

    def __init__(self):
        self.first, self.second, self.gone, self.shadowed = new(), new(), new(), new()
        del self.gone


class Slotted:
    __slots__ = ("empty", "held")

    def __init__(self):
        self.held = new()


class Computed(Plain):
    @functools.cached_property
    def cached(self):
        return new()

    @functools.cached_property
    def uncached(self):
        return new()

    def __getattr__(self, name):
        return new()


class Intercepted(Plain):
    def __getattribute__(self, name):
        return new()


class Doubled(dict):
    def __getitem__(self, key):
        return 2 * super().__getitem__(key)


class Reversed(np.ndarray):
    def __getitem__(self, key):
        return np.asarray(self)[::-1][key]


class Tagged(tuple):
    pass


class Key(str):
    pass


@dataclasses.dataclass
class Output:
    logits: np.ndarray


Pair = collections.namedtuple("Pair", "left right")

plain, with_dict, crowded, replaced = Plain(), Plain(), Plain(), Plain()
with_dict.__dict__["added"] = new()
for i in range(40):  # This outgrows the values that an instance holds inline.
    setattr(crowded, f"a{i}", new())
replaced.__dict__ = {"other": new()}
computed, intercepted, slotted, doubled = Computed(), Intercepted(), Slotted(), Doubled(a=new())
assert computed.cached is computed.cached
Computed.shadowed = property(lambda _: new())
tagged = Tagged([new(), new(), new()])
tagged.tag = new()
batch = {"ids": [new(), (new(), new())], 7: new(), -1: new(), "é✓😀": new(), Key("sub"): new()}
batch["removed"], batch["last"] = new(), new()
del batch["removed"]
wide = {f"k{i}": i for i in range(70_000)} | {"end": new()}
ordered = collections.OrderedDict(a=new(), b=new(), c=new())
ordered.move_to_end("a")
user, lazy = collections.UserDict(x=new()), collections.defaultdict(new, x=new())
pair, output, space = Pair(new(), new()), Output(new()), types.SimpleNamespace(v=new())
loop = {"v": new()}
loop["loop"] = loop
many = [new() for _ in range(20)]
bad = np.array([np.nan, np.inf, np.nan, 1.0])
one, minus, large, huge, half, yes, key = 1, -2, -(2**63), 2**63, 0.5, True, "last"
index, single, nothing = np.int64(2), np.float32(0.25), None
backwards, masked = new().view(Reversed), np.ma.masked_array(new(), [False, True, False])
hidden = later = new()
environ = new()  # The C library has a global of this name.

EXPRESSIONS = """
    argument; captured; free; hidden; outer_only; environ; np.pi; plain.first; plain.second;
    plain.shared; with_dict.first; with_dict.added; crowded.first; crowded.a39; replaced.other;
    computed.first; computed.cached; slotted.held; tagged[2]; tagged.tag; batch["ids"][0];
    batch['ids'][-1][1]; batch[7]; batch[-1]; batch["é✓😀"]; batch["sub"]; batch[key]; wide["end"];
    ordered["a"]; user["x"]; lazy["x"]; pair.right; pair[0]; output.logits; space.v; many[one];
    many[minus]; many[index]; many[one + 2]; many[argument.shape[0] - 1]; argument[one:]; large;
    argument[minus]; argument * half; argument + single; yes; one / minus; abs(minus); hidden.T;
    (argument - hidden).sum(); plain.first.reshape(one, 3); backwards; backwards.sum();
    masked.data[1]; masked.mask; masked.shape[0]
"""


def outer():
    free, hidden, outer_only = new(), new(), new()

    def inner(argument, captured):
        hidden = new()
        visible = {**globals(), "outer_only": outer_only, "free": free, **locals()}
        values = {
            text.strip(): np.asarray(eval(text.strip(), visible)).tolist()
            for text in EXPRESSIONS.split(";")
        }
        values["frame1::hidden"] = hidden_in_outer()
        values["frame2::hidden"] = globals()["hidden"].tolist()
        with open(sys.argv[1], "w") as file:
            json.dump({"values": values, "in_thread": in_thread[0].tolist()}, file)
        os.abort()
        later = new()
        return lambda: (captured, later, hidden)

    def hidden_in_outer():
        return hidden.tolist()

    inner(new(), new())


def wait(hidden):
    started.set()
    threading.Event().wait()


started, in_thread = threading.Event(), [new()]
threading.Thread(target=wait, args=in_thread, daemon=True).start()
started.wait()
faulthandler.enable()  # Its handler runs on a stack of its own, where a core file ends.
outer()
