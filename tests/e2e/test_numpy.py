"""NumPy's arrays in an extension module, against their own `tolist()`."""

from pathlib import Path

import numpy as np
import pytest
from harness import element_oracle, packages, python
from harness.programs import CLANG, GCC


@pytest.fixture(
    scope="module", params=element_oracle.builds([("newest", GCC)], [("1.26.4", CLANG)])
)
def console(debugger, request):
    version, compiler = request.param
    site = (
        Path(np.__file__).parents[1] if version == "newest" else packages.pypi(f"numpy=={version}")
    )
    flags = [f"-isystem{next(site.glob('numpy/*core/include'))}"]
    with python.stopped_in(
        debugger, "numpy_module", "numpy_zoo.py", flags, compiler, site
    ) as console:
        yield console


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 32)


def test_unusual_arrays(console):
    assert [console.tensor(f"print objects[{i}]") for i in range(6)] == [
        "int64[2] cpu MaskedArray\n[1, 2]",
        "float32[2] cpu\n<no values: tensorpeek does not read big-endian numbers>",
        "float32[2] cpu\n<no values: its strides are [5] bytes, and tensorpeek needs multiples of 4>",
        "objects[3]: an array of numpy.str_, which tensorpeek does not decode",
        "objects[4]: expected a tensor of PyTorch or Paddle or a NumPy array, found a Python dict",
        "float64[1] cpu \\x1b[2J\\xc2\\x9b\n[1.]",
    ]
    assert console.p("not_an_array") == "<expected a numpy.ndarray, found list>"
    assert console.tensor("print 16 --as PyObject") == (
        "16: 0x10 holds no live Python object, or one of a free-threaded build"
    )


def test_python_objects_stay_with_the_debugger(console):
    assert "ob_type" in console.p("*any")
    assert "m_ptr" in console.p("object")
