"""The portable system layer, which every system but Linux gets, passes the tests on Linux too."""

import dataclasses
import os
import shutil
import sys

import pytest
from conftest import QUICK
from harness import BUILD, ROOT, packages, programs, stand_in
from harness.console import Console


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """The build's files, with the modules linked again as for -DTENSORPEEK_LINUX=OFF."""
    packages.run("cmake", "--build", BUILD, "--target", "portable_modules")
    tree = tmp_path_factory.mktemp("portable")
    for part in ["bin", "lib", "share"]:
        shutil.copytree(BUILD / part, tree / part, ignore=shutil.ignore_patterns("*_agent.so"))
    shutil.copytree(BUILD / "portable_modules", tree, dirs_exist_ok=True)
    (BUILD / "programs").mkdir(exist_ok=True)
    (tree / "programs").symlink_to(BUILD / "programs")
    return tree


def console_of(tree, debugger, program):
    console = Console(debugger, program, plugin=False)
    assert console(debugger.load_command.replace(str(BUILD), str(tree))) == ""
    return console


ALWAYS = ["print", "stats_and_find", "expressions", "forms", "libtorch", "lifetimes"]
# The tests of installing and of the styles need the rest of a build directory.
OTHERS = [name for name in QUICK if name not in [*ALWAYS, "install", "numpy_style"]]


@pytest.mark.parametrize(
    "module", ALWAYS + [pytest.param(name, marks=pytest.mark.matrix) for name in OTHERS]
)
def test_the_quick_tests_pass(tree, module, tmp_path):
    output = packages.run(
        *(sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"--basetemp={tmp_path}"),
        *("-k", "not the_installed_tree"),
        ROOT / f"tests/e2e/test_{module}.py",
        env={**os.environ, "TENSORPEEK_BUILD": str(tree)},
    )
    assert " passed" in output


def test_it_reads_through_the_debugger(tree, debugger, tmp_path):
    shim = programs.build("watched_reads.cpp", "-shared", "-fPIC").path
    variables = {**debugger.variables, "LD_PRELOAD": str(shim), "READS": str(tmp_path)}
    watched = dataclasses.replace(debugger, variables=variables)
    for files, is_direct in [(BUILD, True), (tree, False)]:
        with console_of(files, watched, programs.build("buffers.cpp")) as console:
            assert "[ 0.,  1.,  2.,  3.,  4.,  5.]" in console.run_to("main").p("matrix")
            assert (tmp_path / str(console.process.pid)).exists() == is_direct


def test_what_needs_linux_says_so(tree, debugger, tmp_path):
    with console_of(tree, debugger, programs.build("buffers.cpp")) as console:
        console.run_to("main")
        for command in ["catch nan", f"trace start {tmp_path}/trace"]:
            assert console.tensor(command).startswith(
                "only tensorpeek's build for Linux can observe"
            )
        assert not list(tmp_path.iterdir())


def test_a_gpu_tensor_has_a_header_and_a_reason(tree, debugger):
    with console_of(tree, debugger, stand_in.program()) as console:
        console.run_to("look", *stand_in.arguments("idle"))
        reason = "only tensorpeek's build for Linux can copy from a GPU"
        assert console.p("x") == f"float32[2, 3] cuda:0\n<no values: {reason}>"
