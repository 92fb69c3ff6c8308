"""The formatter against the installed NumPy."""

import random

import numpy as np
import pytest
from harness.arrays import INTEGERS, OPTIONS, case, random_array, random_options
from harness.formatter import format_cases


def assert_same_repr(arrays_and_options):
    cases, expected = [], []
    for array, options in arrays_and_options:
        cases.append(case(array, style="numpy", **options))
        theirs = dict(options, suppress=options.get("sci_mode") == "off")
        theirs.pop("sci_mode", None)
        if theirs.get("precision") == "full":
            theirs.update(precision=None, floatmode="unique")
        with np.printoptions(**theirs):
            expected.append(repr(array))
    for text, wanted in zip(format_cases(cases), expected, strict=True):
        assert text == wanted


@pytest.mark.parametrize(
    "dtype", ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]
)
def test_repr_is_the_same_byte_for_byte(dtype):
    rng = random.Random(dtype)
    choices = {**OPTIONS, "precision": [*OPTIONS["precision"], "full"], "sci_mode": ["off"]}
    count = 40 if dtype in INTEGERS else 250
    assert_same_repr((random_array(rng, dtype), random_options(rng, choices)) for _ in range(count))


def test_every_float16_has_the_digits_that_numpy_gives_it():
    rows = np.arange(0x8000, dtype=np.uint16).view(np.float16).reshape(-1, 32)
    assert_same_repr((row, {}) for row in rows)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_powers_of_two_and_the_limits_of_fixed_notation(dtype):
    limits = np.finfo(dtype)
    alone = [[2.0**power] for power in range(limits.minexp - limits.nmant, limits.maxexp)]
    edges = [dtype(edge) for edge in (1e-4, 1e3, 1e6, 1e8) if edge < float(limits.max)]
    near = [np.nextafter(edge, dtype(side)) for edge in edges for side in (0, edge, np.inf)]
    rows = [*alone, *([value] for value in near), *([value / 1000, value] for value in near)]
    assert_same_repr((np.array(row, dtype), {"precision": 20}) for row in rows)


def test_what_numpy_has_no_way_to_say():
    array = np.array([1.5, 20, 300], np.float32)
    assert format_cases(
        [
            case(array, style="numpy", sci_mode="on"),
            case(array, style="numpy", threshold=0, edgeitems=0),
            dict(case(np.array([0x3FC0], np.uint16), style="numpy"), dtype="bfloat16"),
        ]
    ) == [
        "array([1.5e+00, 2.0e+01, 3.0e+02], dtype=float32)",
        "array([...], shape=(3,), dtype=float32)",
        "array([1.5], dtype=bfloat16)",
    ]
