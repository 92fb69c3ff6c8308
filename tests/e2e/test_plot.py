"""`tensor plot` where there is no colour, as in an IDE's console."""

import numpy as np
import pytest
from harness.arena import Arena

ARENA = Arena()
ROWS, COLUMNS = np.mgrid[-1:1:300j, -1:1:500j]
BLOB = np.exp(-4 * (ROWS**2 + COLUMNS**2)).astype("f4")
SPOILED = BLOB.copy()
SPOILED[299, 499], SPOILED[1, 0] = np.nan, -np.inf
WAVE = np.sin(np.linspace(0, 2 * np.pi, 5000))
WAVE[2500] = np.nan
COLOURS = np.stack([BLOB, BLOB**2, (ROWS + 1) / 2]).astype("f4")
OPERANDS = {
    name: ARENA.add(array)[1]
    for name, array in {
        "spoiled": SPOILED, "wave": WAVE, "CHW": COLOURS, "HWC": COLOURS.transpose(1, 2, 0),
        "tall": BLOB[:, :2], "flat": np.ones((1, 900)), "lost": np.full((2, 2), np.nan),
        "short": np.array([1, 3, 2]), "scalar": np.array(1j),
    }.items()
}  # fmt: skip


@pytest.fixture(scope="module")
def console(debugger, tmp_path_factory):
    with ARENA.live(debugger, tmp_path_factory.mktemp("arena")) as console:
        yield console


def test_small_heat_map(console):
    assert console.tensor("plot x").splitlines() == [
        "float32[2, 3] cpu",
        "0 |::::    ++++|",
        "  |::::    ++++|",
        "  |####NNNN@@@@|",
        "1 |####NNNN@@@@|",
        "   0          2",
        "scale: -1.25 | .:-=+*#%@| 6",
        "N: has a nan",
    ]


def test_line(console):
    assert console.tensor(f"plot {OPERANDS['short']} --height 3").splitlines() == [
        "int64[3] cpu", "3 |    ****", "  |        ****", "1 |****", "  +------------", "   0          2",
    ]  # fmt: skip


def test_shrinking_hides_nothing(console):
    rows = console.tensor(f"plot {OPERANDS['spoiled']}").splitlines()[1:19]
    assert rows[0].startswith("  0 |I ") and rows[-1].endswith(" N|") and "@" in rows[9]
    assert "-N-" in console.tensor(f"plot {OPERANDS['wave']}")


def test_channels_first_or_last(console):
    first, last = (console.tensor(f"plot {OPERANDS[name]}").splitlines() for name in ["CHW", "HWC"])
    assert first[1:] == last[1:] and "scale: 0 | .:-=+*#%@| 1" in first


@pytest.mark.parametrize("name", OPERANDS)
@pytest.mark.parametrize("width", [1, 30, 120])
def test_fits_the_width(console, name, width):
    lines = console.tensor(f"plot {OPERANDS[name]} --linewidth {width}").splitlines()
    drawn = [line for line in lines if " |" in line and not line.startswith("scale")]
    assert drawn and len(lines) <= 24 and max(map(len, drawn)) < max(width, 15)


def test_what_cannot_be_drawn(console):
    assert console.tensor("plot vast --shape 2,5,6") == (
        "expected one or two axes, or an image with 3 or 4 channels first or last, found "
        "float32[2, 5, 6]: add a subscript such as [0], or --channel N"
    )
    assert console.tensor("plot x[:0]") == "float32[0, 3] has no elements to draw"
