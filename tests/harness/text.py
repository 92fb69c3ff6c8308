"""Reading printed tensors back."""

import re

import numpy as np


def values_of(full_form):
    """The numbers under the header, flat. Integers stay exact."""
    body = full_form.partition("\n")[2]
    assert body and "<" not in body and "..." not in body, full_form
    return [number(word) for word in re.findall(r"[^\s\[\],]+", body)]


def number(word):
    word = {"True": "1", "False": "0"}.get(word, word)
    return int(word) if re.fullmatch(r"-?\d+", word) else complex(word)


def assert_same_values(full_form, expected):
    """`full_form` was printed with `--precision full`; `expected` is the library's numbers, as text."""
    shown, expected = values_of(full_form), [number(str(word)) for word in expected]
    dtype = full_form.partition("[")[0]
    if re.fullmatch(r"u?int\d+|bool", dtype):
        assert shown == expected
    else:
        width = np.complex128 if dtype in ("float64", "complex128") else np.complex64
        np.testing.assert_array_equal(np.array(shown, width), np.array(expected, width))
