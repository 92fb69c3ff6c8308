"""The formatter against the installed PyTorch."""

import random

import numpy as np
import pytest
import torch
from harness.formatter import format_cases

FLOAT8 = [name for name in dir(torch) if name.startswith("float8_")]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
FLOATS = ["float16", "bfloat16", "float32", "float64"]
COMPLEX = ["complex32", "complex64", "complex128"]

pytestmark = pytest.mark.filterwarnings("ignore:ComplexHalf")


def case(tensor, **options):
    storage = torch.empty(0, dtype=torch.uint8).set_(tensor.untyped_storage())
    return {
        "dtype": str(tensor.dtype).removeprefix("torch."),
        "shape": list(tensor.shape),
        "strides": list(tensor.stride()),
        "offset": tensor.storage_offset(),
        "storage": storage.numpy().tobytes().hex(),
        "requires_grad": tensor.requires_grad,
        "options": options,
    }


def random_storage(rng, dtype, count):
    numbers = np.random.default_rng(rng.getrandbits(32))
    if dtype == torch.bool:
        return torch.from_numpy(numbers.random(count) < 0.5)
    if dtype.itemsize == 1 or not (dtype.is_floating_point or dtype.is_complex):
        bits = numbers.integers(0, 256, count * dtype.itemsize, np.uint8)
        return torch.from_numpy(bits).view(dtype)

    def part():
        values = numbers.standard_normal(count) * 10.0 ** rng.choice([0, 0, 1, 3, -3, -6, 9])
        values = rng.choice([values, values, values.round(), abs(values) + 1, values * 0])
        special = numbers.random(count) < rng.choice([0, 0, 0.2])
        return torch.from_numpy(
            np.where(special, numbers.choice([0, -0.0, np.nan, np.inf, -np.inf], count), values)
        )

    return (torch.complex(part(), part()) if dtype.is_complex else part()).to(dtype)


def random_tensor(rng, dtype):
    shape = rng.choice(
        [
            [],
            [1001],
            [33, 31],
            [0],
            [2, 0, 3],
            *([rng.randint(1, 9) for _ in range(r)] for r in (1, 1, 2, 2, 3)),
        ]
    )
    strides = [rng.choice([0, 1, 2, 7]) for _ in shape]
    offset = rng.randint(0, 3)
    count = (
        offset
        + 1
        + sum(max(size - 1, 0) * stride for size, stride in zip(shape, strides, strict=True))
    )
    tensor = random_storage(rng, dtype, count).as_strided(shape, strides, offset)
    return tensor.requires_grad_(dtype == torch.float32 and rng.random() < 0.3)


@pytest.mark.parametrize("name", ["bool", *INTEGERS, *FLOATS, *FLOAT8, *COMPLEX])
def test_repr_is_the_same_byte_for_byte(name):
    rng = random.Random(name)
    choices = {
        "precision": [0, 1, 2, 7, 12],
        "threshold": [0, 5, 50],
        "edgeitems": [0, 1, 2, 5],
        "linewidth": [10, 25, 41, 160],
        "sci_mode": [True, False],
    }
    cases, expected = [], []
    for _ in range(120):
        tensor = random_tensor(rng, getattr(torch, name))
        options = {
            option: rng.choice(values) for option, values in choices.items() if rng.random() < 0.3
        }
        torch.set_printoptions(profile="default", **options)
        cases.append(case(tensor, style="torch", **options))
        expected.append(repr(tensor))
    for text, wanted in zip(format_cases(cases), expected, strict=True):
        assert text == wanted


@pytest.mark.parametrize("name", ["float16", "bfloat16", *FLOAT8])
def test_every_bit_pattern_has_the_value_that_pytorch_gives_it(name):
    dtype = getattr(torch, name)
    tensor = torch.from_numpy(np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}")).view(
        dtype
    )
    [text] = format_cases([case(tensor, precision="full", threshold="unlimited")])
    shown = np.array(text.strip("[]").split(","), np.float32)
    expected = tensor.float().numpy()
    np.testing.assert_array_equal(shown, expected)
    np.testing.assert_array_equal(
        np.signbit(shown[shown == 0]), np.signbit(expected[expected == 0])
    )
