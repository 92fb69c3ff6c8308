"""tensorpeek built for 64-bit Arm: its unit tests, and other modules' tests in Arm debuggers."""

import re
import sys

import pytest
from harness import ROOT, emulated, emulated_root, packages

pytestmark = [pytest.mark.matrix, pytest.mark.x86]

# Words for pytest's -k, or none for the whole module. A program that has all of libtorch takes long
# to start, so few tests of those are chosen.
CHOSEN = {
    "print": ["not remote"],
    "stats_and_find": [],
    "expressions": [],
    "arrays": ["not libc++"],
    "names": [],
    "lifetimes": [],
    "freed": [],
    "libtorch": ["values_shapes_and_strides", "every_way_to_hold"],
    "detour": [],
    "ggml_catch": ["each_node_that_makes_a_nan", "a_last_view_is_in_the_trace"],
    "catch": ["the_stop_in_cpp", "an_exception_that_nothing_catches", "a_trace_is_whole"],
    "cuda": ["not thrust"],
}
KERNELS = [
    "sum_floats<float>", "sum_floats<double>", "sum_integers<long>", "sum_precisely<",
    "ExactSum::add_all<", "add_sums(", "add_verdicts<double>", "Search::add_matches<",
    "Arithmetic::apply_to", "TypedAccumulator<double", "Widener::", "quick_magnitudes",
    "special_values_in", "summed_under",
]  # fmt: skip


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    emulated.cross_build("tensorpeek", "tensorpeek_host", "tensorpeek_gdb", "tensorpeek_agent")
    scratch = tmp_path_factory.mktemp("machine")
    with emulated.booted(scratch) as environment:
        yield scratch, environment


@pytest.mark.parametrize("module", CHOSEN)
def test_in_the_machine(machine, module):
    scratch, environment = machine
    packages.run(
        *(sys.executable, "-m", "pytest", "--full", "--tb=short", "--basetemp", scratch / module),
        *(f"tests/e2e/test_{module}.py", "-k", " or ".join(CHOSEN[module])),
        cwd=ROOT,
        env=environment | {"CI": "true"},  # A skipped test then fails.
    )


def test_unit_tests():
    packages.apt("qemu-user")
    tests = emulated.cross_build("unit_tests") / "tests/unit_tests"
    packages.run("qemu-aarch64", "-L", emulated_root.installed(), tests, "--gtest_brief=1")


def has_vector_loop(listing):
    """Whether a short backward branch goes over arithmetic on whole vectors."""
    arithmetic = r"^ +(\w+):\t(?:fadd|fmul|f?cm\w\w|[su]cvtf|umax)\tv\d+\.(?:2d|4s|8h)"
    places = [int(place, 16) for place in re.findall(arithmetic, listing, re.M)]
    branches = re.findall(r"^ +(\w+):\tb\.\w+\t(\w+)", listing, re.M)
    loops = [range(int(start, 16), int(end, 16)) for end, start in branches]
    return any(place in loop for loop in loops if len(loop) < 1024 for place in places)


def test_the_kernels_use_neon():
    formatter = emulated.cross_build("tensorpeek_trace") / "formatter"
    archives = [formatter / f"libtensorpeek_{layer}.a" for layer in ["array", "trace"]]
    objdump = f"{emulated_root.TRIPLE}-objdump"
    functions = packages.run(objdump, "-dC", "--no-show-raw-insn", *archives).split("\n\n")
    names = "\n".join(text.partition("\n")[0] for text in functions if has_vector_loop(text))
    assert [kernel for kernel in KERNELS if kernel not in names] == []
