"""A value is read only as what its type really is."""

import itertools
import re
import shutil

import pytest
from harness import packages, programs
from harness.console import Console
from harness.programs import CLANG, GCC

EIGEN = "-isystem/usr/include/eigen3"
WEIGHT = "float32[2] cpu\n[1., 2.]"


def twins(*flags, **options):
    packages.apt("libeigen3-dev")
    return programs.build("twins.cpp", EIGEN, *flags, **options)


def assert_is_twin(console, is_second, is_alone):
    state = "float64[2] cpu\n[10., 10.]" if is_second else "float32[4] cpu\n[10., 10., 10., 10.]"
    assert console.tensor("print state") == state
    assert state.partition(" ")[0] in console("p state")
    weight = console.tensor("print layers[0].weight")
    assert (
        weight == WEIGHT
        if is_alone or not console.is_lldb
        else "confuses this std::vector" in weight
    )
    assert console.tensor("print maybe").startswith("float64[2]") == is_second
    assert ("float64[2]" in console("p maybe")) == is_second


def test_two_types_of_one_name_and_a_library_that_is_replaced(any_debugger, tmp_path):
    arguments = []
    for name, flags in [("first", []), ("second", ["-DSECOND"])]:
        library = twins("-shared", "-fPIC", "-fno-gnu-unique", *flags)
        arguments += [shutil.copy(library.path, tmp_path / f"{name}.so"), name]
    program = twins("-DMAIN", str(twins("-c", "-DSECOND").path))
    with Console(any_debugger, program) as console:
        console.run_to("twin", *arguments)
        for is_alone, is_second in itertools.product([True, False], [False, True]):
            assert_is_twin(console, is_second, is_alone)
            console("continue")


@pytest.fixture(scope="module", params=[GCC, CLANG])
def console(request, any_debugger):
    packages.apt("libeigen3-dev")
    flags = ["-gdwarf-4"] * (any_debugger.name == "lldb-14")
    with Console(
        any_debugger, programs.build("misleading.cpp", EIGEN, *flags, compiler=request.param)
    ) as console:
        yield console.run_to("main")


def error(console, operand):
    name, _, reason = console.tensor(f"print {operand}").partition(": ")
    assert operand.startswith(name) and "\n" not in reason, (name, reason)
    return reason


def test_a_member_is_the_one_that_the_language_finds(console):
    assert console.tensor("print hiding.w") == "float32[2] cpu\n[70., 80.]"
    assert console.tensor("print inheriting.w") == WEIGHT
    assert console.tensor("print anonymous.w") == "float32[2] cpu\n[7., 8.]"
    assert error(console, "both.w") == "Both has more than one member w"


def test_a_member_that_a_static_of_a_template_hides(console):
    if console.is_lldb:  # which cannot parse the name of that class
        assert error(console, "templated.w") == "inner::Hiding has more than one member w"
    else:
        assert console.tensor("print templated.w") == "float32[2] cpu\n[50., 61.]"


def test_a_derived_class_with_indices_of_its_own(console):
    assert error(console, "one_based").startswith(
        "OneBased may index its elements in another way than its base Eigen::Matrix"
    )
    assert " cpu\n" not in console("p one_based")
    assert console.tensor("print labelled") == "float32[2] cpu\n[3., 4.]"
    assert console.tensor("print mapped") == "float32[1, 2] cpu sparse_csr\n[[ 0., 70.]]"
    assert error(console, "two").startswith("Two has several tensors as bases")


def test_no_member_of_a_union_is_listed(console):
    assert "either" not in console.tensor("list")


def test_no_hint_leads_to_a_misreading(console):
    for flags in ["", " --dtype float32"]:
        shown = console.tensor(f"print pointers --shape 2,3{flags}")
        assert shown == "float32[2, 3] cpu\n[[1., 2., 3.],\n [4., 5., 6.]]"
        assert error(console, f"pointers --shape 6{flags}").endswith("as in pointers[0]")
    assert console.tensor("print pointers[1] --shape 3") == "float32[3] cpu\n[4., 5., 6.]"
    for operand in ["half", "half --shape 2", "halves", "whole"]:
        assert re.fullmatch(
            "expected elements that are numbers, found .*, which tensorpeek does not decode",
            error(console, operand),
        )
    assert console.tensor("print half --shape 2 --dtype float16") == "float16[2] cpu\n[1., 2.]"


def test_float16_is_not_taken_for_bfloat16(console):
    if console.is_lldb and console.debugger.version < 22:
        assert error(console, "narrow").startswith(
            "LLDB before 22 calls both float16 and bfloat16 __fp16"
        )
    else:
        assert console.tensor("print narrow") == "float16[2] cpu\n[  1.5000, 100.0000]"


def test_a_flexible_array_member(console):
    assert error(console, "flexible->x").endswith("give its shape, as in --shape 3,4")
    assert console.tensor("print flexible->x --shape 3") == "float32[3] cpu\n[4., 5., 6.]"


def test_an_unsigned_index_that_wraps_around(console):
    assert (
        console.tensor("print threshold[zero-1]")
        == "'zero-1' is 18446744073709551615, which is out of range"
    )


def test_an_octal_index(console):
    assert "index 8 is out of range" in console.tensor("print threshold[010]")


def test_a_call_that_crashes_is_unwound(console):
    assert "state may be damaged" in console.tensor("print first_of(0) --shape 2")
    assert "first_of" not in console("bt")


def test_a_variable_with_the_name_of_an_option(console):
    assert console.tensor("find threshold==0").startswith("2 of 3 elements are == 0")


@pytest.mark.parametrize(
    "line, message",
    [
        ("diff square &square --shape 2,2", "--shape applies to no operand here"),
        ("diff square square --as at::Tensor", "--as applies to no operand here"),
        ("print &square --as at::Tensor --shape 4", "&square: "),
        ("diff table[0] --shape 3 table[1] --shape 2", "--shape is given twice, as '3' and '2'"),
        ("print square --precision 2 --precision 3", "--precision is given twice"),
        ("save square a.csv --precision 2", "--precision is not a flag of this command"),
        ("find square nan --style torch", "--style is not a flag of this command"),
        ("print square --sync", "--sync is for tensors on a CUDA device, found one on cpu"),
        ("snapshot --list --grad", "--list and --drop take no other flag"),
    ],
)
def test_a_flag_is_used_or_refused(console, line, message):
    assert console.tensor(line).startswith(message)


def test_arrays_of_variable_length(console):
    console.continue_to("variable length")
    grid = "float32[2, 3] cpu\n[[0., 1., 2.],\n [3., 4., 5.]]"
    for name, right in {"grid": grid, "aliased": grid, "line": "float32[2] cpu\n[2., 5.]"}.items():
        # Clang does not describe the length in a typedef.
        if console.is_lldb or (
            name == "aliased" and b"clang version" in console.program.path.read_bytes()
        ):
            assert error(console, name).endswith("give its shape, as in --shape 3,4")
        else:
            assert console.tensor(f"print {name}") == right
    assert (
        console.tensor("print grid --shape n,m") == console.tensor("print rows --shape 2,3") == grid
    )
    for operand in ["rows[1]", "rows[1] --shape 3", "grid[1]"]:
        text = console.tensor(f"print {operand}")
        assert (
            text == "float32[3] cpu\n[3., 4., 5.]" or "does not know the size of a row" in text
        ), text
    assert console.tensor("print constant") == "float32[2] cpu\n[4., 5.]"
    for flags in ["", "--shape 3", "--shape 2,3"]:
        assert console.tensor(f"print fixed[1] {flags}") == "float32[3] cpu\n[4., 5., 6.]"


@pytest.mark.x86
def test_a_32_bit_program(debugger, tmp_path):
    source = tmp_path / "small.c"
    source.write_text(
        "float values[2] = {1, 2};\nvoid _start(void) {\n  __builtin_trap();  // break: main\n}\n"
    )
    packages.run("gcc", "-g", "-m32", "-nostdlib", "-static", source, "-o", tmp_path / "small")
    with Console(debugger, programs.Program(tmp_path / "small", source)) as console:
        assert console.tensor("print values") == "values: 32-bit programs are not supported"
