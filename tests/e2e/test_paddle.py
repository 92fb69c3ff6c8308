"""Paddle's tensors in an extension module, against their own `numpy()`."""

import pytest
from harness import element_oracle, paddle, python
from harness.programs import CLANG, GCC


@pytest.fixture(
    scope="module",
    params=element_oracle.builds([("3.3", GCC)], [("3.3", CLANG), ("2.6", GCC), ("2.6", CLANG)]),
)
def console(debugger, request):
    version, compiler = request.param
    site = paddle.RELEASES[version]()
    libraries = site / "paddle/base"
    flags = [
        "-std=c++17",
        "-DPADDLE_WITH_CUSTOM_KERNEL",
        f"-isystem{site}/paddle/include",
        f"-isystem{site}/paddle/include/third_party",
        f"-L{libraries}",
        f"-Wl,-rpath,{libraries}",
        "-lpaddle",
    ]
    with python.stopped_in(
        debugger, "paddle_module", "paddle_zoo.py", flags, compiler, site
    ) as console:
        yield console


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 19)
    assert console.tensor("print tensors[3]") == "bfloat16[2] cpu\n[1., 2.]"


def test_autograd(console):
    assert console.tensor("print tensors[0]") == "float32[2] cpu requires_grad\n[1., 2.]"
    assert console.tensor("print tensors[0] --grad") == "float32[2] cpu requires_grad\n[2., 4.]"
    assert console.tensor("print tensors[1] --style paddle").endswith(
        "\nTensor(shape=[2], dtype=float32, place=Place(cpu), stop_gradient=False,\n       [1., 4.])"
    )
    assert (
        console.tensor("print x --grad")
        == "float32[2, 3, 4] has no gradient: it does not require grad"
    )


def test_places(console):
    assert console.tensor("info on_gpu").startswith("float32[2] cuda:1\nlibrary: paddle\n")
    assert (
        console.p("on_xpu") == "float32[2] xpu:2\n<no values: tensorpeek does not read xpu memory>"
    )
    assert console.p("pinned") == "float32[2] cpu pinned\n[1., 2.]"
    assert "place=Place(gpu_pinned)" in console.tensor("print pinned --style paddle")


def test_tensors_without_values_say_why(console):
    assert console.p("undefined") == "<undefined tensor>"
    assert console.p("unset") == "<its shape or dtype is not set yet>"
    assert console.tensor("print tensors[2]") == (
        "tensors[2]: expected a phi::DenseTensor, found a phi::SparseCooTensor"
    )
