"""OpenCV's types, against its own element access."""

import pytest
from harness import element_oracle, packages, programs
from harness.programs import CLANG, GCC

# Only the core module is used, and the package's other dependencies take gigabytes.
OPENCV_5 = [
    "libopencv=5", "--no-deps", "libblas", "libcblas", "liblapack", "libopenblas",
    "libgfortran5", "libgomp", "libstdcxx", "libgcc", "libzlib",
]  # fmt: skip


def flags(version):
    if version == "4":
        packages.apt("libopencv-core-dev", version="4")
        return ["-isystem/usr/include/opencv4", "-lopencv_core"]
    prefix = packages.conda(*OPENCV_5)
    return [
        *(f"-isystem{prefix}/include/opencv5", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"),
        "-lopencv_core",
    ]


@pytest.fixture(
    scope="module",
    params=element_oracle.builds([("4", CLANG), ("5", GCC)], [("4", GCC), ("5", CLANG)]),
)
def console(debugger, request):
    version, compiler = request.param
    program = programs.build("opencv_zoo.cpp", *flags(version), compiler=compiler)
    with element_oracle.stopped(debugger, program) as console:
        console.lacks_mat = compiler == CLANG
        yield console


def test_values_and_shapes(console):
    # LLDB calls no printer for a class that it has only as the declared base of another.
    element_oracle.assert_agrees(console, 27, with_p=not (console.is_lldb and console.lacks_mat))


def test_an_element_of_a_vector(console):
    assert console.tensor("print pyramid[1]") == (
        "pyramid[1]: the debug information lacks the size of cv::Mat: compile with -fstandalone-debug"
        if console.lacks_mat
        else console.tensor("print region")
    )


def test_channels_are_kept(console):
    assert console.tensor("print pixels") == "uint8[1, 2, 3] cpu\n[[[10, 20, 30],\n  [10, 20, 30]]]"
    assert "\nlibrary: opencv\n" in console.tensor("info pixels")


def test_halves_scalars_and_empty(console):
    assert console.tensor("print halves") == "float16[2, 2] cpu\n[[1., 2.],\n [3., 4.]]"
    assert console.p("scalar") == "float64[4] cpu\n[1., 2., 0., 0.]"
    assert console.tensor("print empty") == "uint8[0, 0] cpu\n[]"


def test_gpu_mat_has_the_flags_of_its_release(console):
    assert console.tensor("info on_gpu").startswith(
        "float32[2, 1, 3] cuda\nlibrary: opencv\nstrides: [4, 3, 1]\n"
    )


def test_proxies_and_umats_without_values(console):
    assert console.p("in_nothing") == "<noArray>"
    assert "OpenCV" in console.tensor("print in_points.rows()")
    assert console.p("in_mats").startswith("<it refers to a container of arrays at 0x")
    assert console.p("out_empty") == "int16[0] cpu\n[]"
    assert console.tensor("print unified_empty") == "uint8[0, 0] cpu\n[]"
    assert console.tensor("print on_opencl") == (
        "uint8[2, 2] opencl\n<no values: tensorpeek does not read opencl memory>"
    )


def test_corrupt(console):
    assert console.tensor("print not_a_mat") == (
        "not_a_mat: expected a cv::Mat, whose flags start with 0x42ff, found 0x04030201"
    )
    assert console.tensor("print too_tall") == (
        "float32[3, 3, 3] cpu\n"
        "<no values: its elements take bytes 0 to 132 of a storage that has 84>"
    )
