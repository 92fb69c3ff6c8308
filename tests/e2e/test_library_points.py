"""Arrays of the points, poses and dual numbers of real libraries."""

import pytest
from harness import element_oracle, packages, programs
from harness.programs import CLANG, GCC


def build(compiler=GCC):
    packages.apt("libeigen3-dev", "libopencv-core-dev", "libboost-dev")
    # Only their headers are needed, and their dependencies are large.
    debian = packages.unpacked_debs("libceres-dev", "libpcl-dev") / "usr/include"
    cuda = packages.pypi("nvidia-cuda-runtime==13.0.96", "nvidia-cuda-crt==13.0.88")
    folders = [
        *("/usr/include/eigen3", "/usr/include/opencv4", debian, *debian.glob("pcl-*")),
        cuda / "nvidia/cu13/include",
    ]
    flags = [f"-isystem{folder}" for folder in folders]
    return programs.build("library_points.cpp", *flags, "-lopencv_core", compiler=compiler)


@pytest.fixture(scope="module", params=[GCC, CLANG])
def console(debugger, request):
    with element_oracle.stopped(debugger, build(request.param)) as console:
        yield console


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 29, with_p=False)


def test_p_shows_the_values_of_dual_numbers(console):
    assert console.p("m") == "float64[2, 3] cpu dual\n[[ 1.,  4.,  9.],\n [16., 25., 36.]]"
    assert console.p("duals") == "float64[2] cpu dual\n[0.5000, 1.5000]"
    assert console.p("wide") == "float64[2] cpu rounded\n[0.1000, 2.5000]"
    assert console.tensor("print m.transpose()(2, 1)").endswith("\n36.")


def test_an_element_is_still_of_its_library(console):
    assert console.tensor("print poses[1]") == console.tensor("print poses[1, :, :]")
    assert console.tensor("print cloud.width").endswith("\n3")
    assert console.tensor("print keys.size()").endswith("\n2")
    assert " quaternion(x,y,z,w)\n" in console.tensor("print cameras.rotation")
    assert console.tensor("print cameras").startswith("float64[2, 7] cpu\n")


def test_a_list_counts_all_of_a_long_array(console):
    _, row = console.tensor("list --nonfinite").splitlines()
    assert row.split()[:4] == ["sweep", "float64[100,", "3]", "cpu"] and "nan 1" in row


def test_what_has_no_fixed_layout(console):
    for name in ["dynamic", "bounded"]:
        assert console.tensor(f"print {name}").endswith(f"pick one, as in {name}[0]")
    assert console.tensor("print keys").endswith("pick one, as in keys.pt")
    assert "pick one, as in coloured." in console.tensor("print coloured")
    assert "found Eigen::Matrix: pick one element" in console.tensor("print duals.m_derivatives")
