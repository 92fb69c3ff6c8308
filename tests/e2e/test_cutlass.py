"""CuTe's tensors and CUTLASS's views, on the host, against their own element access."""

import pytest
from harness import packages, programs, stand_in
from harness.element_oracle import assert_agrees, builds, stopped
from harness.programs import CLANG, GCC


@pytest.fixture(scope="module", params=builds([(GCC,), (CLANG,)], []))
def console(debugger, request):
    cutlass = packages.pypi("nvidia-cutlass==4.2.0.0") / "cutlass_library/source/include"
    cuda = packages.pypi("nvidia-cuda-cccl==13.0.85", "nvidia-cuda-crt==13.0.88")
    flags = ["-std=c++17", f"-isystem{cutlass}", *stand_in.CUDA_HEADERS]
    flags += [f"-isystem{cuda}/nvidia/cu13/include{folder}" for folder in ["/cccl", ""]]
    program = programs.build("cute_zoo.cpp", *flags, compiler=request.param[0])
    with stopped(debugger, program) as console:
        yield console


def test_values_and_shapes(console):
    assert_agrees(console, 17)
    assert console.tensor("print nested(3, 5)") == "float32[] cpu\n61.5"
    assert "\nlayout: ((_2,3),(2,(_2,_2))):((50,_1),(_3,(100,7)))" in console.tensor("info nested")


def test_buffers_of_its_number_types(console):
    assert console.tensor("print pointer --shape 3") == "float16[3] cpu\n[0.0000, 0.5000, 1.0000]"
    assert console.tensor("print brains[2:4]") == "bfloat16[2] cpu\n[-3.0000, -4.5000]"


def test_other_forms_are_left_to_the_debugger(console):
    reasons = {
        "coordinates": "its elements come from cute::ArithmeticTupleIterator, which only the program",
        "nibbles": "expected elements that are numbers, found cutlass::integer_subbyte",
        "interleaved": "found cutlass::layout::RowMajorInterleaved",
    }
    for name, reason in reasons.items():
        assert reason in console.tensor(f"print {name}")
        assert " cpu" not in console(f"p {name}")
