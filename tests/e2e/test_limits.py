"""Each limit in the manual's table, at its edge. test_list.py has that of `tensor list`."""

import pytest
from harness import ROOT
from harness.arena import ADDRESS, Arena

ONE = f"{ADDRESS:#x} --dtype uint8"


@pytest.fixture(scope="module")
def console(debugger, tmp_path_factory):
    arena = Arena()
    arena.add([1])
    with arena.live(debugger, tmp_path_factory.mktemp("arena")) as console:
        yield console


def stated(what):
    table = (ROOT / "docs/commands.md").read_text().partition("## Limits")[2]
    return (
        next(line for line in table.splitlines() if line.startswith("|") and what in line)
        .split("|")[2]
        .strip()
    )


def number(what):
    return int(stated(what).split()[0].replace(",", ""))


def test_shown_elements(console):
    most = number("`print` shows")
    assert console.tensor(f"print vast --shape {most + 1} --threshold unlimited").endswith(
        f"<no values: {most + 1} elements would be shown, and the limit is {most}: "
        "add a subscript, or lower threshold or edgeitems>"
    )


def test_axes(console):
    most = number("Axes")
    assert console.tensor(f"print {ONE} --shape {[1] * most}").endswith("[1" + "]" * most)
    assert console.tensor(f"print {ONE} --shape {[1] * (most + 1)}").endswith(
        f"it has {most + 1} axes, and the limit is {most}"
    )


def test_snapshots(console):
    assert stated("snapshots") == "4 GiB"
    console.tensor(f"snapshot {ONE} small --shape 1")
    assert console.tensor(f"snapshot vast large --shape {1 << 30}") == (
        "the copy would take 4.0 GiB, and snapshots have 4.0 GiB left of 4.0 GiB: "
        "add a subscript, drop one, or use 'tensor save'"
    )


def test_pictures(console, tmp_path):
    assert stated("`.png`") == "192 MiB of pixels, as in 8192 × 8192 RGB"
    save = f"save vast {tmp_path}/a.png --dtype uint8 --shape"
    assert console.tensor(f"{save} 8192,8193,3") == (
        "the picture has 67117056 pixels, and the limit is 67108864: add a subscript such as [::2, ::2]"
    )
    assert console.tensor(f"{save} 2160,3840,3").startswith("saved uint8[2160, 3840, 3] to ")


def test_unreadable_elements(console):
    most = number("unreadable")
    assert f"\nunreadable: {most}\n" in console.tensor(f"stats {ONE} --shape {4096 + most}")
    assert console.tensor(f"stats {ONE} --shape {4096 + most + 1}") == (
        f"the memory at {ADDRESS + 4096:#x} cannot be read"
    )
