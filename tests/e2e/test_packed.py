"""Elements of under 8 bits, in every command."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from harness import element_oracle, packages, programs, stand_in
from harness.console import Console
from harness.debuggers import Debugger
from harness.programs import CLANG, GCC


@pytest.fixture(scope="module", params=element_oracle.builds([(GCC,)], [(CLANG,)]))
def console(debugger: Debugger, request: pytest.FixtureRequest) -> Iterator[Console]:
    flags = [f"-isystem{packages.conda('dlpack=1.3')}/include", *stand_in.CUDA_HEADERS]
    program = programs.build("packed_zoo.cpp", *flags, compiler=request.param[0])
    with element_oracle.stopped(debugger, program) as console:
        yield console


def test_values_and_shapes(console: Console) -> None:
    element_oracle.assert_agrees(console, 6)


@pytest.mark.parametrize(
    "name, wide", [("floats", "float32"), ("naturals", "uint8"), ("integers", "int8")]
)
def test_as_on_a_wider_dtype(console: Console, tmp_path: Path, name: str, wide: str) -> None:
    console.tensor(f"save {name} {tmp_path}/a.npy")
    saved = np.load(tmp_path / "a.npy")
    (record,) = (record for record in console.records if record["expression"] == name)
    assert saved.dtype == wide and saved.ravel().tolist() == [float(v) for v in record["values"]]
    for command in [
        "stats X", "find X > 2", "diff X[1:], X[:-1]", "print -X", "print abs(X)", "print X.max(0)",
        "print X.min()", "print topk(X[1], 3)", "print unique(X)", "print where(X > 1, X, X)",
        "print X[X > 1]", "print X.T.flatten()", "print X @ X.T", "print X[1, 3]", "print round(X)",
        "print clip(X, 1, 2)", "print X.astype(int16)",
    ]:  # fmt: skip
        ours, plain = (
            console.tensor(command.replace("X", of)) for of in [name, f"{tmp_path}/a.npy"]
        )
        assert ours.count("\n") > 0 and ours.splitlines()[1:] == plain.splitlines()[1:], command


def test_what_is_refused(console: Console) -> None:
    assert console.p("padded").endswith("DLPack does not say which bits they have>")
    assert "'int4' is not a dtype" in console.tensor("print bytes.astype(int4)")
    assert "are computed" in console.tensor("write integers 0")
    assert "a multiple of 17 bytes" in console.tensor("print bytes.view(mxfp4)")
    assert "bytes: 8" in console.tensor("info floats").splitlines()
