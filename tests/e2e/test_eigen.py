"""Eigen's types, against its own element access."""

import pytest
from harness import debuggers, element_oracle, packages, programs
from harness.console import Console
from harness.panes import Dap, Mi
from harness.programs import CLANG, GCC

M = "float64[3, 3] cpu\n[[1., 2., 3.],\n [4., 5., 6.],\n [7., 8., 9.]]"
LAZY = (
    "is a lazy expression, or another form that stores no array of its elements: "
    "evaluate it into a variable in the program, or print its operands"
)


def build(version="3.4", compiler=GCC, library="libstdc++"):
    if version == "3.4":
        packages.apt("libeigen3-dev", version="3.4")
    prefix = "/usr" if version == "3.4" else packages.conda(f"eigen={version}")
    flags = [f"-isystem{prefix}/include/eigen3", *element_oracle.standard_library(library)]
    return programs.build("eigen_zoo.cpp", *flags, compiler=compiler)


@pytest.fixture(
    scope="module",
    params=element_oracle.builds(
        [("3.4", GCC), ("5", CLANG)], [("3.4", CLANG, "libc++"), ("5", GCC)]
    ),
)
def console(debugger, request):
    with element_oracle.stopped(debugger, build(*request.param)) as console:
        yield console


def test_values_and_shapes(console):
    element_oracle.assert_agrees(console, 50)


def test_what_other_printers_get_wrong(console):
    assert console.p("m") == M
    assert console.p("block") == "float64[2, 2] cpu\n[[5., 6.],\n [8., 9.]]"
    assert console.p("row_major") == (
        "int32[3, 4] cpu\n[[ 1,  2,  3,  4],\n [ 5,  6,  7,  8],\n [ 9, 10, 11, 12]]"
    )
    assert console.tensor("print complex[1:]") == "complex128[1] cpu\n[0.0000e+00+2.0000e-05j]"
    assert console.p("no_rows") == "float32[0, 3] cpu\n[]"


def test_a_quaternion_names_its_parts(console):
    assert console.p("quaternion") == "float64[4] cpu quaternion(x,y,z,w)\n[1., 2., 3., 4.]"
    assert console.p("mapped_quaternion") == "float32[4] cpu quaternion(x,y,z,w)\n[0., 1., 2., 3.]"


def test_sparse(console):
    assert console.p("compressed").startswith("float64[3, 4] cpu sparse_csr\n")
    assert console.tensor("print huge[-1, :3]") == "float32[3] cpu sparse_csc\n[0., 5., 0.]"
    assert "\n [0., 5., 0., ..., 0., 0., 0.]]" in console.p("huge")
    assert console.tensor("print sparse_column") == f"sparse_column: Eigen::Block {LAZY}"


def test_derived_classes_and_members(console):
    assert console.p("position") == "float64[3] cpu\n[1., 2., 3.]"
    assert console.p("position.frame") == "4"
    assert console.tensor("print path").startswith("float64[2, 3] cpu\n")
    assert "speed = float32[2] [1, 2]" in console.p("body")


def test_what_is_no_tensor_is_left_to_the_debugger(console):
    assert console.tensor("print product") == f"product: Eigen::Product {LAZY}"
    assert console.tensor("print product[0]") == f"product[0]: Eigen::Product {LAZY}"
    assert console.tensor("print block_of_sum") == f"block_of_sum: Eigen::CwiseBinaryOp {LAZY}"
    assert console.tensor("print tensor_sum") == f"tensor_sum: Eigen::TensorCwiseBinaryOp {LAZY}"
    for name, member in [("product", "m_lhs"), ("block_of_sum", "m_xpr")]:
        assert f"{member} = " in console.p(name)
        assert "lazy" not in console.p(name)


def test_a_derived_class_keeps_its_members_in_a_pane(debugger):
    with (Dap if debugger.is_lldb else Mi)(debugger, build(), "main") as pane:
        variables = pane.locals()
        # LLDB shows what a pointer to a polymorphic base really points to.
        for name in ["position", "named"] if debugger.is_lldb else ["position"]:
            members = pane.children(variables[name])
            assert "float64[3] [1, 2, 3]" in members.get("summary", variables[name]).value
            assert [members[key].value for key in ("[2]", "id", "frame")] == ["3", "7", "4"]


@pytest.mark.matrix
def test_lldb_reads_a_view_that_optimised_code_keeps_in_no_memory():
    packages.apt("libeigen3-dev")
    program = programs.build("eigen_zoo.cpp", "-isystem/usr/include/eigen3", "-O1", compiler=CLANG)
    with element_oracle.stopped(debuggers.find("lldb"), program) as console:
        assert console.tensor("print transposed[0]") == "int32[3] cpu\n[1, 5, 9]"


@pytest.fixture
def fresh(any_debugger):
    with Console(any_debugger, build()) as console:
        yield console


RIVAL = """
import gdb
class Rival:
    def to_string(self):
        return "rival"
def lookup(value):
    return Rival() if str(value.type.strip_typedefs()).startswith("Eigen::Matrix<") else None
for owner in (gdb, gdb.current_progspace(), gdb.objfiles()[0]):
    owner.pretty_printers.insert(0, lookup)
"""


def test_each_debugger_matches_types_and_ours_win_until_switched_off(fresh, tmp_path):
    (tmp_path / "rival.py").write_text(RIVAL)
    fresh.either(
        'type summary add -s rival -x "^Eigen::Matrix<.*>$"', f"source {tmp_path}/rival.py"
    )
    fresh.run_to("main")
    assert fresh.p("m") == M
    assert fresh.p("segment") == "float64[3] cpu\n[2., 3., 4.]"
    assert "m_xpr = " in fresh.p("block_of_sum")
    if fresh.is_lldb and fresh.debugger.version < 16:
        assert "float64[3] [1, 2, 3]" in fresh.p("position")
    else:
        assert fresh.p("position") == "float64[3] cpu\n[1., 2., 3.]"

    fresh.either(
        "type category disable tensorpeek-eigen", "disable pretty-printer global tensorpeek;eigen"
    )
    assert fresh.p("m") == "rival"
    assert fresh.tensor("print m") == M
    fresh.either(
        "type category enable tensorpeek-eigen", "enable pretty-printer global tensorpeek;eigen"
    )
    assert fresh.p("m") == M

    fresh.continue_to("generic")
    assert "float64[2, 2] cpu\n[[5., 6.],\n [8., 9.]]" in fresh.p("generic")
