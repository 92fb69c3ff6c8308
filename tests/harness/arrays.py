"""Random NumPy arrays and print options, for comparing a style with its library."""

import numpy as np

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
OPTIONS = {
    "precision": [0, 1, 2, 4, 12, 20],
    "threshold": [0, 5, 50],
    "edgeitems": [1, 2, 5],
    "linewidth": [10, 25, 41, 160],
}


def random_options(rng, choices):
    return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.3}


def _reals(rng, numbers, count):
    values = numbers.standard_normal(count) * 10.0 ** rng.choice([0, 0, 0, 1, 3, -3, -6, 7, 120])
    powers = 2.0 ** numbers.integers(-24, 24, count)
    values = rng.choice(
        [values, values.round(), values.round(2), abs(values) + 1, values * 0, powers]
    )
    special = numbers.random(count) < rng.choice([0, 0, 0.2, 0.9])
    return np.where(special, numbers.choice([0, -0.0, np.nan, np.inf, -np.inf], count), values)


def random_array(rng, dtype):
    small = [[rng.randint(1, 9) for _ in range(rank)] for rank in (1, 1, 2, 2, 3)]
    shape = rng.choice([[], [40], [1001], [33, 31], [0], [2, 0, 3], *small])
    count, dtype = int(np.prod(shape)), np.dtype(dtype)
    numbers = np.random.default_rng(rng.getrandbits(32))
    if dtype.kind == "b":
        return (numbers.random(count) < rng.choice([0.5, 1])).reshape(shape)
    if dtype.kind in "iu":
        bits = numbers.integers(0, 256, count * dtype.itemsize, np.uint8).view(dtype)
        return (bits >> numbers.integers(0, 8 * dtype.itemsize, count, dtype)).reshape(shape)
    array = np.empty(count, dtype)
    with np.errstate(over="ignore"):
        array.real = _reals(rng, numbers, count)
        if dtype.kind == "c":
            array.imag = _reals(rng, numbers, count)
    return array.reshape(shape)


def case(array, **options):
    """For `format_cases`."""
    return {
        "dtype": array.dtype.name,
        "shape": list(array.shape),
        "strides": [int(np.prod(array.shape[axis + 1 :])) for axis in range(array.ndim)],
        "offset": 0,
        "storage": array.tobytes().hex(),
        "options": options,
    }
