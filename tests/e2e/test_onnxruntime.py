"""ONNX Runtime's values, against its own element access."""

import pytest
from harness import element_oracle, packages, programs
from harness.programs import CLANG, GCC

PAIR = "float32[2] cpu\n[1., 2.]"


def build(version, compiler):
    prefix = packages.conda(f"onnxruntime-cpp={version}=*cpu")
    headers = next(prefix.glob("include/**/onnxruntime_cxx_api.h")).parent
    flags = [f"-isystem{headers}", *packages.prefix_flags(prefix), "-lonnxruntime"]
    return programs.build("onnxruntime_zoo.cpp", *flags, compiler=compiler)


@pytest.fixture(
    scope="module",
    params=element_oracle.builds([("1.24.2", GCC)], [("1.24.2", CLANG)]),
)
def console(debugger, request):
    with element_oracle.stopped(debugger, build(*request.param)) as console:
        yield console


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 19)
    assert console.p("packed_floats") == "float4_e2m1fn[2] cpu\n[ 0.5000, -6.0000]"


def test_every_way_to_hold_a_value(console):
    for expression in ["borrowed", "pinned", "constant", "unowned", "raw"]:
        assert console.p(expression) == PAIR, expression
    assert console.tensor("print outputs[0]") == PAIR
    assert console.tensor("print raw[1]") == "float32[] cpu\n2."
    assert console.tensor("info on_cuda").startswith("float32[2] cuda:1\nlibrary: onnxruntime\n")


def test_other_values_say_what_they_are(console):
    assert console.p("empty") == "<empty value>"
    assert console.p("sequence") == "<a sequence, not a tensor>"
    assert console.p("strings") == "<a tensor of string, which tensorpeek does not decode>"


@pytest.mark.matrix
def test_an_older_layout_is_refused(debugger):
    with element_oracle.stopped(debugger, build("1.20.1", GCC)) as console:
        assert console.p("floats") == (
            "<not a live tensor of ONNX Runtime 1.24 or later, or one of a training build>"
        )
