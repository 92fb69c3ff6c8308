"""`tensor stats` and `tensor find` against NumPy and PyTorch, live and on a core file."""

import decimal
import functools
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from harness.arena import Arena, fields

ARENA = Arena()
RANDOM = np.random.default_rng(0)


def spoiled(dtype, *shape):
    array = RANDOM.normal(size=shape).round(2)
    for value in (np.nan, np.inf, -np.inf, 0, 9, -9):
        array.flat[RANDOM.integers(array.size, size=7)] = value
    return array.astype(dtype)


def integers(dtype, *shape):
    limits = np.iinfo(dtype)
    return RANDOM.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def cancelling(dtype, decades):
    large = RANDOM.normal(size=6000) * 10.0 ** RANDOM.integers(-decades, decades, 6000)
    return RANDOM.permutation(np.r_[large, -large, RANDOM.normal(size=99)].astype(dtype))


# Each bit pattern of the floats that NumPy lacks.
NARROW = {
    "bfloat16": np.arange(65536, dtype="u2"),
    "float8_e5m2": np.arange(256, dtype="u1"),
    "float8_e4m3fn": np.arange(256, dtype="u1"),
}
CASES = {
    "float32": ARENA.add(spoiled("f4", 300, 700)),
    "float64": ARENA.add(spoiled("f8", 50, 333)),
    "float16": ARENA.add(np.arange(65536, dtype="u2").view("f2")),
    "transposed": ARENA.add(spoiled("f4", 300, 700), np.transpose),
    "permuted": ARENA.add(spoiled("f4", 30, 70, 5, 9), lambda a: a.transpose(2, 0, 3, 1)),
    "reversed": ARENA.add(spoiled("f4", 300, 700), lambda a: a[::-1, ::-3]),
    "cropped": ARENA.add(spoiled("f4", 300, 2000), lambda a: a[5:, 100:400]),
    "column": ARENA.add(spoiled("f4", 300, 2000), lambda a: a[:, 7]),
    "expanded": ARENA.add(spoiled("f4", 9, 1, 11), lambda a: np.broadcast_to(a, (2, 9, 3, 11))),
    "windows": ARENA.add(spoiled("f4", 500), lambda a: np.lib.stride_tricks.sliding_window_view(a, 20)),
    "ties": ARENA.add(integers("i1", 700, 900), np.transpose),
    "scalar": ARENA.add(np.float32(2.5)),
    "bool": ARENA.add(RANDOM.random(5000) > 0.3),
    "large mean": ARENA.add(1e12 + RANDOM.normal(size=20000) * 1e-3),
    "huge": ARENA.add(RANDOM.normal(size=9000) * 1e300),
    "tiny": ARENA.add(RANDOM.normal(size=9000) * 1e-300),
    "cancelling": ARENA.add(np.r_[1e17, np.ones(70001), -1e17]),
    "cancelling noise": ARENA.add(cancelling("f4", 30)),
    "cancelling at any scale": ARENA.add(cancelling("f8", 307)),
    "normalised": ARENA.add((lambda a: a - a.mean())(RANDOM.normal(size=30000)).astype("f4")),
    "cancelling integers": ARENA.add(np.array([2**63 - 1, 5, 1 - 2**63] * 3000)),
    "subnormal": ARENA.add(RANDOM.integers(-9, 9, 5000) * 5e-324),
    "tie": ARENA.add(np.array([1234567.0 - 4e6, 1234568.0 + 4e6])),
    "near 2^63": ARENA.add(2**63 - 1 - RANDOM.integers(0, 9, 9000)),
    **{name: ARENA.add(integers(name, 90, 101)) for name in ["u1", "i2", "u2", "i4", "u4", "i8", "u8"]},
    **{name: ARENA.add(bits, dtype=name) for name, bits in NARROW.items()},
}  # fmt: skip
NAMES = [pytest.param(name, marks=pytest.mark.full if name in NARROW else []) for name in CASES]
DIAGONAL = ARENA.add(np.array([1 + 1j, 1 - 1j], "c8"))[1]
COMPLEX = ARENA.add(np.array([3 + 4j, 0, complex(1, np.nan), complex(np.inf, 0), -1], "c8"))[1]
UNIT_CIRCLE = ARENA.add(np.exp(1j * np.arange(5000)))
TENTHS = {name: ARENA.add(np.array([0.1, 0.2], name))[1] for name in ["f2", "f4", "f8"]}
AROUND_2_63 = ARENA.add(np.array([2**63 - 1, 2**63, 2**63 + 1], "u8"))[1]
EXTREME_COMPLEX = ARENA.add(np.array([1.5e308 + 1.5e308j, 5e-324 + 5e-324j, np.inf]))[1]
POWERS_OF_TWO = ARENA.add(np.arange(255, dtype="u1"), dtype="float8_e8m0fnu")[1]
ONES = ARENA.add(np.ones(2048, "f4"))[1].split()[0]


@pytest.fixture(scope="module", params=["live", "core"])
def console(request, debugger, tmp_path_factory):
    with getattr(ARENA, request.param)(debugger, tmp_path_factory.mktemp("arena")) as console:
        yield console


def case(name):
    """The values and the operand. PyTorch decodes the floats that NumPy lacks."""
    array, operand = CASES[name]
    if name in NARROW:
        import torch

        array = torch.from_numpy(array).view(getattr(torch, name)).float().numpy()
    return array, operand


def index_text(array, place):
    return str([int(i) for i in np.unravel_index(place, array.shape)])


@functools.cache
def exact_moments(name):
    flat = case(name)[0].ravel()
    values, counts = np.unique(flat[np.isfinite(flat)] * 1, return_counts=True)
    terms = [
        (Fraction(value), count)
        for value, count in zip(values.tolist(), counts.tolist(), strict=True)
    ]
    mean = sum(value * count for value, count in terms) / int(counts.sum())
    variance = sum(value * value * count for value, count in terms) / int(counts.sum()) - mean**2
    with decimal.localcontext(prec=60):
        return Decimal(mean.numerator) / mean.denominator, (
            Decimal(variance.numerator) / variance.denominator
        ).sqrt()


def assert_every_digit_is_right(text, exact, fewest_digits):
    """Zeros at the end are not written, and count all the same."""
    digits = max(len(Decimal(text).normalize().as_tuple().digits), fewest_digits)
    assert Decimal(text) == decimal.Context(prec=digits).plus(exact), (text, exact)


@pytest.mark.parametrize("name", NAMES)
def test_stats_agree_with_exact_arithmetic(console, name):
    array, operand = case(name)
    shown = fields(console.tensor(f"stats {operand} --precision full"))
    flat = array.ravel()
    places = np.flatnonzero(np.isfinite(flat))
    finite = flat[places]
    with np.errstate(invalid="ignore"):
        counts = [flat.size, (flat == 0).sum(), np.isnan(flat).sum(), np.isinf(flat).sum()]
    assert [int(shown[key]) for key in ["count", "zeros", "nan", "inf"]] == counts
    for key, at in [("min", finite.argmin()), ("max", finite.argmax())]:
        value, index = shown[key].split(" at ")
        assert index == index_text(array, places[at])
        assert (value == str(finite[at])) or array.dtype.type(value) == finite[at]
    mean, std = exact_moments(name)
    for text, fewest_digits in [(shown, 12), (fields(console.tensor(f"stats {operand}")), 7)]:
        assert_every_digit_is_right(text["std"], std, fewest_digits)
        if std > 0:
            assert_every_digit_is_right(text["mean"], mean, fewest_digits)


@pytest.mark.parametrize("name", NAMES)
@np.errstate(invalid="ignore")
def test_find_agrees_with_numpy(console, name):
    array, operand = case(name)
    address, flags = operand.split(" ", 1)
    some = (array.ravel()[np.isfinite(array.ravel())][-1] * 1).item()
    for condition, matches in {
        "nan": np.isnan(array), "inf": np.isinf(array), "nonfinite": ~np.isfinite(array),
        ">0.5": array > 0.5, "< -1": array < -1, f"=={some}": array == some,
        f">= {some}": array >= some, f"<={some}": array <= some, "!=0": array != 0,
    }.items():  # fmt: skip
        count, *lines = console.tensor(f"find {address} {condition} {flags}").splitlines()
        assert count.startswith(f"{matches.sum()} of {array.size} elements "), condition
        first = [index_text(array, place) for place in np.flatnonzero(matches)[:10]]
        assert [line.partition(":")[0] for line in lines] == first + ["..."] * int(
            matches.sum() > 10
        )


def test_text(console):
    assert console.tensor("stats x") == (
        "float32[2, 3] cpu\ncount: 6\nmin: -1.25 at [0, 1]\nmax: 6 at [1, 2]\nmean: 2.47\n"
        "std: 2.573636\nzeros: 0\nnan: 1\ninf: 0\n"
        "histogram: -1.25 |█      █          █    █       █| 6"
    )
    assert console.tensor("find x nan") == "1 of 6 elements is nan\n[1, 1]: nan"
    assert console.tensor("find x[1]>4") == "2 of 3 elements are > 4\n[0]: 4.1\n[2]: 6"
    assert console.tensor("print x[1] --stats on").splitlines()[-1] == (
        "min: 4.1, max: 6, mean: 5.05, std: 0.95, zeros: 0, nan: 1, inf: 0"
    )


def test_nothing_finite(console):
    assert fields(console.tensor("stats x[1, 1]"))["mean"] == "none"
    assert fields(console.tensor("stats x[:0]"))["count"] == "0"
    assert console.tensor("find x[:0] nan") == "0 of 0 elements are nan"


def test_the_digits_of_a_magnitude(console):
    shown = fields(console.tensor(f"stats {DIAGONAL}"))
    assert shown["max"] == f"{2**0.5:.7} at [0]" and shown["std"].startswith("under ")


def test_complex_is_by_magnitude(console):
    shown = fields(console.tensor(f"stats {COMPLEX}"))
    assert [shown[key] for key in ["max", "mean", "zeros", "nan", "inf", "complex"]] == [
        "5 at [0]", "2", "1", "1", "1", "by magnitude",
    ]  # fmt: skip
    assert console.tensor(f"find {COMPLEX} >4") == (
        "2 of 5 elements are > 4 in magnitude\n[0]: 3+4j\n[3]: inf+0j"
    )
    assert console.tensor(f"find {COMPLEX} ==-1") == "1 of 5 elements is == -1\n[4]: -1+0j"


def test_magnitudes_that_differ_only_in_their_last_bits(console):
    array, operand = UNIT_CIRCLE
    with decimal.localcontext(prec=60):
        magnitudes = [(Decimal(z.real) ** 2 + Decimal(z.imag) ** 2).sqrt() for z in array]
        mean = sum(magnitudes) / len(array)
        std = (sum((one - mean) ** 2 for one in magnitudes) / len(array)).sqrt()
    shown = fields(console.tensor(f"stats {operand} --precision full"))
    assert_every_digit_is_right(shown["mean"], mean, 15)
    assert_every_digit_is_right(shown["std"], std, 1)


@pytest.mark.parametrize("name", TENTHS)
def test_operand_is_rounded_to_the_dtype(console, name):
    assert console.tensor(f"find {TENTHS[name]} ==0.1").startswith("1 of 2")
    assert console.tensor(f"find {TENTHS[name]} >0.1").startswith("1 of 2")


@pytest.mark.parametrize(
    ("operand", "condition", "count"),
    [
        (AROUND_2_63, "==9223372036854775809", 1),
        (AROUND_2_63, ">9223372036854775808", 1),
        (AROUND_2_63, ">=9223372036854775807.5", 2),
        (AROUND_2_63, "<=9.223372036854775807e18", 1),
        (EXTREME_COMPLEX, "inf", 1),
        (EXTREME_COMPLEX, ">2e308", 2),
        (EXTREME_COMPLEX, ">5e-324", 3),
        (POWERS_OF_TWO, "==1000", 1),
        (POWERS_OF_TWO, ">0", 255),
    ],
)
def test_find_at_the_limits_of_a_dtype(console, operand, condition, count):
    assert console.tensor(f"find {operand} {condition}").startswith(f"{count} of ")


def test_magnitudes_outside_the_range_of_a_double(console):
    shown = fields(console.tensor(f"stats {EXTREME_COMPLEX}"))
    assert [shown[key] for key in ["min", "max", "std"]] == [
        "6.987143370513132e-324 at [1]", "2.121320343559643e+308 at [0]", "1.06066e+308",
    ]  # fmt: skip


def test_sampled_histogram_is_not_biased_by_a_period(console):
    text = fields(console.tensor(f"stats {CASES['ties'][1]}"))["histogram"]
    assert text.endswith("| 127 (sampled)") and set(text.split("|")[1]) <= set("▇█")


def test_expanded_tensor_takes_no_time(console):
    flags = "--shape 100000000000,6 --strides 0,1"
    assert fields(console.tensor(f"stats x {flags}"))["nan"] == "100000000000"
    assert console.tensor(f"find x nan {flags}").splitlines()[:3] == [
        "100000000000 of 600000000000 elements are nan", "[0, 4]: nan", "[1, 4]: nan",
    ]  # fmt: skip


def test_holes_are_not_zeros(console):
    mapped = (ARENA.end - int(ONES, 16)) // 4
    operand = f"{ONES} --dtype f32 --shape {mapped + 5000}"
    shown = fields(console.tensor(f"stats {operand}"))
    assert (shown["zeros"], shown["unreadable"]) == (str(mapped - 2048), "5000")
    assert console.tensor(f"find {operand} ==1").startswith(
        f"2048 of {mapped + 5000} elements are == 1, and 5000 cannot be read\n"
    )
    assert console.tensor(f"stats {ARENA.end:#x} --dtype f32 --shape 9").startswith(
        f"the memory at {ARENA.end:#x} "
    )


def test_bad_conditions(console):
    assert console.tensor("find x") == (
        "expected a condition such as nan, inf, nonfinite or >3, or an expression of bools, found "
        "float32[2, 3] alone"
    )
    assert console.tensor("find x ==nan") == "nothing compares with nan: write nan alone"
    assert console.tensor("find nan") == "expected a tensor, found nothing"
