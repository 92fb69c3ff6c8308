"""Python's variables, against what the interpreter itself makes of the same expressions."""

import json
import os
import re
from pathlib import Path

import pytest
from harness import cores, packages, programs, python
from harness.arena import QuietConsole

SCRIPT = programs.SOURCES / "python_names.py"

REFUSALS = {
    "later": "later: it has no value at this point of inner in python_names.py: "
    "for that of a caller, write frame2::later",
    "frame3::hidden": "this thread's Python frames are frame0 to frame2",
    "frame1::argument": "there is no variable argument in outer in python_names.py",
    "computed.shadowed": "Computed.shadowed is a property, which tensorpeek does not run",
    "computed.uncached": "Computed.uncached is a cached_property, which tensorpeek does not run",
    "computed.other": "does not run the __getattr__ of __main__.Computed",
    "intercepted.first": "Intercepted has its own __getattribute__",
    'doubled["a"]': "does not run the __getitem__ of __main__.Doubled",
    "backwards[0]": "Reversed has its own __getitem__, which tensorpeek does not run",
    "masked": "does not apply a mask: look at its .data and its .mask",
    "sum(masked)": "does not apply a mask",
    "masked.sum()": "MaskedArray has its own sum",
    "slotted.empty": "Slotted stores no attribute empty: it has held",
    "plain.gone": "Plain stores no attribute gone: it has first, second, shadowed",
    "replaced.first": "Plain stores no attribute first: it has other",
    'batch["removed"]': 'there is no key "removed": it has ids, ',
    'lazy["y"]': 'there is no key "y": it has x',
    "many[20]": "index 20 is out of range: the container takes -20 to 19",
    "many[1:3]": "expected one index or key into a Python list, found [1:3]",
    "plain[0]": "takes no subscript on a Python Plain",
    "huge": "the Python int does not fit in 64 bits",
    "nothing": "found a Python NoneType",
    "new()": "new is Python's, and tensorpeek runs no Python code",
    "np.sum(argument)": "np.sum is Python's, and tensorpeek runs no Python code",
    "absent": "; no Python frame of this thread has it",
}
FULL = [("3.10", "live"), ("3.14", "core")]


def run(console, *arguments):
    assert "SIGABRT" in console(f"run {' '.join(map(str, arguments))}")


def values(console, expression):
    text = console.tensor(f"print --json {expression}")
    return json.loads(text)["values"] if text.startswith("{") else text


def rows(console, line):
    return json.loads(console.tensor(f"{line} --json"))["tensors"]


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(
            (version, kind),
            id=f"{version}-{kind}",
            marks=[] if (version, kind) in FULL else pytest.mark.matrix,
        )
        for version in ["3.10", "3.11", "3.12", "3.13", "3.14", "debian"]
        for kind in ["live", "core"]
    ],
)
def stopped(debugger, request, tmp_path_factory):
    version, kind = request.param
    if version == "debian":
        packages.apt("python3-numpy")
    prefix = Path("/usr") if version == "debian" else python.conda(version)
    program = programs.Program(prefix / "bin/python3", SCRIPT)
    directory = tmp_path_factory.mktemp("python")
    arguments = [str(SCRIPT), str(directory / "expected.json")]
    with QuietConsole(debugger, program) as console:
        if kind == "core":
            core = cores.dump(program, directory, *arguments)
            console.open_core(core)
            os.remove(core)
        else:
            run(console, *arguments)
        yield console, json.loads((directory / "expected.json").read_text())


def test_values(stopped):
    console, expected = stopped
    assert {text: values(console, text) for text in expected["values"]} == expected["values"]


def test_what_python_would_compute_is_refused(stopped):
    console, _ = stopped
    answers = {text: console.tensor(f"print {text}") for text in REFUSALS}
    assert {text: got for text, got in answers.items() if REFUSALS[text] not in got} == {}


def test_collections(stopped):
    console, _ = stopped
    names = {text: [row["name"] for row in rows(console, f"list {text}")] for text in
             ["ordered", "loop", "slotted", "computed", 'batch["ids"]']}  # fmt: skip
    assert names == {
        "ordered": ["b", "c", "a"],
        "loop": ["v"],
        "slotted": ["held"],
        "computed": ["first", "second", "cached"],
        'batch["ids"]': ["0", "1.0", "1.1"],
    }
    assert console.tensor("diff plain, plain") == "matching: 3 of 3 tensors"


def test_list(stopped):
    console, _ = stopped
    listed = rows(console, "list")
    assert [row["scope"] for row in listed if "scope" in row] == [
        "frame0: inner in python_names.py",
        "frame1: outer in python_names.py",
        "frame2: <module> in python_names.py",
    ]
    names = [row["name"] for row in listed if "tensor" in row]
    assert {"argument", "captured", "free", "frame1::hidden", "frame2::later", "plain.first",
            'batch["ids"][0]', "many[15]"} <= set(names)  # fmt: skip
    assert {"name": "many[...]", "remark": "4 more"} in listed
    # Each array has its own numbers, so two names would agree if either led to the wrong one.
    shown = [str(values(console, name)) for name in names if "\\" not in name and name != "masked"]
    assert all(text.startswith("[") for text in shown)
    assert len(shown) - len(set(shown)) == 1  # The script gives one array two names.
    assert re.search(
        r"\nbad +float64\[4\] +cpu +32 B +numpy +nan 2 +inf 1$", console.tensor("list --nonfinite")
    )
    assert console.tensor("list plain --nonfinite") == "no nan or inf in 3 tensors"


def test_each_thread_has_its_own_names(stopped):
    console, expected = stopped
    threads = re.findall(
        r"thread #\d+|^[* ] +\d+ ", console.either("thread list", "info threads"), re.M
    )
    found = []
    for number in range(len(threads), 0, -1):
        # LLDB's `thread select` prints the thread later, in the middle of another reply.
        select = f"script lldb.process.SetSelectedThreadByIndexID({number})"
        console.either(select, f"thread {number}")
        found.append(values(console, "hidden"))
    assert [one for one in found if isinstance(one, list)] == [
        expected["in_thread"],
        expected["values"]["hidden"],
    ]
    assert all("this thread runs no Python code" in one for one in found if isinstance(one, str))


@pytest.mark.parametrize(
    ("package", "build"),
    [
        ("python-freethreading=3.14", "a free-threaded 3.14"),
        pytest.param("python=3.9", "3.9 or older", marks=pytest.mark.matrix),
        pytest.param("python=3.15", "3.15", marks=pytest.mark.matrix),
    ],
)
def test_an_unknown_build_is_refused(debugger, package, build, tmp_path):
    script = tmp_path / "stop.py"
    script.write_text("import os\nnumber = 1\nos.abort()")
    program = programs.Program(packages.conda(package) / "bin/python3", script)
    reason = f"tensorpeek reads the variables of CPython 3.10 to 3.14 with the GIL, found {build}"
    with QuietConsole(debugger, program) as console:
        run(console, script)
        assert console.tensor("print number").endswith(reason)
        assert rows(console, "list") == [{"name": "Python", "remark": reason}]
