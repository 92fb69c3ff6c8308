"""DLPack in host memory, with the real headers."""

import pytest
from harness import element_oracle, packages, programs
from harness.console import Console
from harness.programs import CLANG, GCC

STRIDED = "float32[2, 3] cpu\n[[1., 3., 5.],\n [2., 4., 6.]]"
DTYPES = (
    "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 bfloat16 "
    "complex32 complex64 complex128"
)
LATER_DTYPES = " bool float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu"


@pytest.fixture(
    scope="module",
    params=element_oracle.builds([("0.6", CLANG), ("1.3", GCC)], [("0.6", GCC), ("1.3", CLANG)]),
)
def console(debugger, request):
    version, compiler = request.param
    if version == "0.6":
        packages.apt("libdlpack-dev", version=version)
    flags = [] if version == "0.6" else [f"-isystem{packages.conda(f'dlpack={version}')}/include"]
    with Console(debugger, programs.build("dlpack_zoo.cpp", *flags, compiler=compiler)) as console:
        console.is_versioned = version != "0.6"
        yield console.run_to("main")


def test_every_form(console):
    assert console.p("compact") == "float32[2, 3] cpu\n[[0., 1., 2.],\n [3., 4., 5.]]"
    assert console.p("scalar") == "float32[] cpu\n5."
    for expression in ["strided", "managed", "pointer"] + ["versioned"] * console.is_versioned:
        assert console.p(expression) == STRIDED, expression


def test_codes_are_those_of_the_header(console):
    dtypes = (DTYPES + LATER_DTYPES * console.is_versioned).split()
    for i, dtype in enumerate(dtypes):
        assert console.tensor(f"print dtypes[{i}] --as DLTensor").startswith(f"{dtype}[] cpu\n")
    for i, device in enumerate(["cuda:1", "cuda:1", "rocm:1", "dlpack_device_7:1"]):
        assert console.tensor(f"info devices[{i}] --as DLTensor").startswith(
            f"float32[] {device}\n"
        )


def test_what_is_refused(console):
    assert console.p("lanes") == "<tensorpeek knows no dtype with code 2, 32 bits and 4 lanes>"
    assert console.p("negative") == "<it has -1 axes: expected 0 to 64>"
    if console.is_versioned:
        assert console.p("future") == "<expected DLPack version 1, found 2>"
