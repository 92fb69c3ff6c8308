"""The formatter against the newest Paddle, which runs in a process of its own."""

import json
import os
import random
import sys

import numpy as np
from harness import packages, paddle
from harness.arrays import OPTIONS, case, random_array, random_options
from harness.formatter import format_cases
from harness.programs import SOURCES

DTYPES = "bool uint8 int8 int16 int32 int64 float16 float32 float64 complex64 complex128"


def random_cases():
    rng = random.Random(0)
    choices = {**OPTIONS, "edgeitems": [0, 1, 2, 5], "sci_mode": [True]}
    for dtype in DTYPES.split() * 80:
        drawn = case(random_array(rng, dtype), style="paddle", **random_options(rng, choices))
        yield dict(drawn, requires_grad=dtype == "float32" and rng.random() < 0.3)
    yield dict(case(np.arange(0x3F00, 0x4200, 7, np.uint16), style="paddle"), dtype="bfloat16")
    for dtype in ["float8_e4m3fn", "float8_e5m2"]:
        yield dict(case(np.arange(120, dtype=np.uint8), style="paddle"), dtype=dtype)


def test_repr_is_the_same_byte_for_byte(tmp_path):
    cases = list(random_cases())
    (tmp_path / "cases").write_text(json.dumps(cases))
    environment = {**os.environ, "HOME": tmp_path, "PYTHONPATH": paddle.RELEASES[paddle.NEWEST]()}
    script = SOURCES / "paddle_repr.py"
    packages.run(sys.executable, script, "cases", "results", cwd=tmp_path, env=environment)
    expected = json.loads((tmp_path / "results").read_text())
    for text, wanted in zip(format_cases(cases), expected, strict=True):
        assert text == wanted


def test_128_floats_wrap_six_to_a_line_and_follow_linewidth():
    array = np.linspace(0.1, 0.9, 128, dtype=np.float32)
    usual, wide = format_cases(
        [case(array, style="paddle"), case(array, style="paddle", linewidth=200)]
    )
    assert [line.count(".") for line in usual.splitlines()[1:]] == [6] * 21 + [2]
    assert [line.count(".") for line in wide.splitlines()[1:]] == [16] * 8


def test_endless_empty_rows_are_left_out():
    [text] = format_cases([case(np.empty((10**12, 0), np.int8), style="paddle")])
    assert text.endswith("stop_gradient=True,\n       [...])")
