"""Building from source with pip and CMake, and the packages that scripts/package writes."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from harness import ROOT, emulated, libtorch, old_linux, packages, programs
from harness.launcher import VERSION, assert_works
from harness.packages import run

PROCESSORS = {"x86_64": ("amd64", "x64"), "aarch64": ("arm64", "arm64")}
ENTRY_POINTS = {
    "libtensorpeek.so": "_ZN4lldb16PluginInitialize.*",
    "libtensorpeek_agent.so": "tensorpeek_.*",
    "libtensorpeek_host.so": "tensorpeek_.*",
    "core.abi3.so": "PyInit_core",
}
FROM_THE_DEBUGGER = "_ZNK?4lldb|_?Py|inflate|deflate|crc32|adler32|compress"
LARGEST_PAGE = {"x86_64": 4096, "aarch64": 65536}
APT_PACKAGES = (
    r"libfmt-dev libeigen3-dev libexpected-dev nlohmann-json3-dev zlib1g-dev libpng-dev "
    r"libtomlplusplus-dev liblldb(-\d+)?-dev( python3-dev)?"
)
# With these options CMake finds no library.
NO_LIBRARIES = ["-DCMAKE_FIND_ROOT_PATH=/nonexistent"] + [
    f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ["INCLUDE", "LIBRARY", "PACKAGE"]
]


def failure_of(*command, **variables):
    done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True)
    assert done.returncode != 0, done.stdout
    return done.stdout + done.stderr


def new_pip(directory):
    run(sys.executable, "-m", "venv", directory / "venv")
    return directory / "venv/bin/pip"


def test_pip_names_all_that_is_missing(tmp_path):
    url = f"git+file://{ROOT}"
    said = failure_of(new_pip(tmp_path), "install", url, CMAKE_ARGS=" ".join(NO_LIBRARIES))
    command = re.search(f"sudo apt install ({APT_PACKAGES})\n", said)
    assert command and "dnf" not in said, said
    run("apt-get", "install", "--simulate", *command[1].split())


def test_cmake_names_only_what_is_missing_and_goes_on_once_it_is_there(tmp_path):
    configure = ["cmake", "-S", ROOT, "-B", tmp_path]
    hide = "-DCMAKE_DISABLE_FIND_PACKAGE_{}={}".format
    said = failure_of(*configure, hide("fmt", "ON"), hide("Eigen3", "ON"))
    assert said.count("CMake Error") == 1
    assert "not found:\n\n    fmt\n    Eigen\n\n" in said
    assert "sudo apt install libfmt-dev libeigen3-dev\n" in said
    run(*configure, hide("fmt", "OFF"), hide("Eigen3", "OFF"))


@pytest.mark.parametrize(
    "managers, commands",
    [
        (["dnf"], ["sudo dnf install gcc-c++ fmt-devel "]),
        (["brew"], ["brew install llvm fmt "]),
        ([], ["sudo apt install g++ libfmt-dev ", "sudo dnf install ", "brew install "]),
    ],
)
def test_without_a_compiler(managers, commands, tmp_path):
    for name in managers:
        (tmp_path / name).touch(0o755)
    (tmp_path / "make").symlink_to(shutil.which("make"))
    configure = [shutil.which("cmake"), "-S", ROOT, "-B", tmp_path / "build"]
    said = failure_of("/usr/bin/env", "-i", f"PATH={tmp_path}", *configure)
    assert "a C++ compiler\n" in said and all(command in said for command in commands), said
    assert len(re.findall("(apt|dnf|brew) install", said)) == len(commands)


def test_an_unknown_kind_of_package():
    said = failure_of(ROOT / "scripts/package", "rpm")
    assert said.endswith("expected sdist, wheel, deb, vsix, x86_64 or aarch64, and found 'rpm'\n")


@functools.cache
def package(kind, processor="x86_64"):
    name = {
        "sdist": f"-{VERSION}.tar.gz",
        "wheel": f"-{VERSION}-py3-none-manylinux_2_28_{processor}.whl",
        "deb": f"_{VERSION}_{PROCESSORS[processor][0]}.deb",
        "vsix": f"-{VERSION}-{processor}.vsix",
    }[kind]
    path = ROOT / f"dist/tensorpeek{name}"
    path.unlink(missing_ok=True)
    run(ROOT / "scripts/package", kind, processor)
    return path


def assert_are_portable_modules(directory, processor):
    modules = {path.name: path for path in directory.rglob("*.so")}
    assert modules.keys() == ENTRY_POINTS.keys()
    for name, path in modules.items():
        text = run("readelf", "--wide", "--headers", "--dynamic", "--dyn-syms", path)
        assert re.search(f"Machine: .*{processor.replace('_', '-')}", text, re.I)
        assert not re.search("RPATH|RUNPATH", text)
        assert max(map(int, re.findall(r"@GLIBC_2\.(\d+)", text))) <= 28
        defined = re.findall(r"(?:GLOBAL|WEAK|UNIQUE) +\w+ +\d+ (\S+)", text)
        assert defined and all(re.fullmatch(ENTRY_POINTS[name], symbol) for symbol in defined)
        # A function that glibc 2.28 lacks would be left without a version, unseen by auditwheel.
        unversioned = re.findall(r"GLOBAL +\w+ +UND (\w+)$", text, re.M)
        assert [symbol for symbol in unversioned if not re.match(FROM_THE_DEBUGGER, symbol)] == []
        alignments = re.findall(r"^ +LOAD .* (0x\w+)$", text, re.M)
        assert min(int(word, 16) for word in alignments) >= LARGEST_PAGE[processor]
        is_agent = "agent" in name
        assert ("[libstdc++.so.6]" in text) == is_agent
        # These keep their state in libstdc++, so a private copy would not see the program's.
        for shared in ["__cxa_begin_catch", "_ZSt19uncaught_exceptionsv", "_ZSt13set_terminate"]:
            assert (f"UND {shared}" in text) == is_agent


@pytest.mark.matrix
@pytest.mark.parametrize("processor", PROCESSORS)
def test_wheel(processor, tmp_path):
    with zipfile.ZipFile(package("wheel", processor)) as wheel:
        wheel.extractall(tmp_path)
    assert_are_portable_modules(tmp_path, processor)
    information = tmp_path / f"tensorpeek-{VERSION}.dist-info"
    assert "License-Expression: Apache-2.0\n" in (information / "METADATA").read_text()
    assert (information / "licenses/NOTICE").exists()


@pytest.mark.matrix
def test_the_wheel_at_a_path_with_a_space(tmp_path):
    run(new_pip(tmp_path / "my tools"), "install", package("wheel"))
    assert_works(tmp_path / "my tools/venv/bin/tensorpeek", tmp_path)


@pytest.mark.matrix
def test_pipx_installs_the_wheel(tmp_path):
    pipx = packages.pypi("pipx==1.8.0", dependencies=True)
    environment = {
        "PIPX_HOME": f"{tmp_path}/pipx",
        "PIPX_BIN_DIR": f"{tmp_path}/bin",
        "PIPX_MAN_DIR": f"{tmp_path}/man",
        "PYTHONPATH": str(pipx),
    }
    run(sys.executable, "-m", "pipx", "install", package("wheel"), env=os.environ | environment)
    assert_works(tmp_path / "bin/tensorpeek", tmp_path)


@pytest.mark.matrix
@pytest.mark.parametrize("processor", PROCESSORS)
def test_deb(processor, tmp_path):
    deb = package("deb", processor)
    assert run("dpkg-deb", "--field", deb, "Depends").startswith("libc6 (>= 2.28), ")
    run("dpkg-deb", "--extract", deb, tmp_path)
    assert_are_portable_modules(tmp_path, processor)


@pytest.mark.matrix
def test_the_deb_works_and_leaves_nothing_behind(tmp_path):
    run("apt-get", "install", "--simulate", package("deb"))
    root = tmp_path / "root"
    (root / "var/lib/dpkg").mkdir(parents=True)
    dpkg = [
        "dpkg",
        f"--root={root}",
        f"--log={tmp_path}/log",
        "--force-depends,script-chrootless,not-root",
    ]
    run(*dpkg, "--install", package("deb"))
    assert_works(root / "usr/bin/tensorpeek", tmp_path)
    assert list(root.rglob("*.pyc"))
    run(*dpkg, "--remove", "tensorpeek")
    assert not (root / "usr").exists()


@pytest.mark.matrix
@pytest.mark.parametrize("processor", PROCESSORS)
def test_vsix(processor, tmp_path):
    with zipfile.ZipFile(package("vsix", processor)) as vsix:
        vsix.extractall(tmp_path)
    assert_are_portable_modules(tmp_path, processor)
    assert not list(tmp_path.rglob("*.pyc"))
    manifest = (tmp_path / "extension.vsixmanifest").read_text()
    assert f'TargetPlatform="linux-{PROCESSORS[processor][1]}"' in manifest
    assert json.loads((tmp_path / "extension/package.json").read_text())["version"] == VERSION


@pytest.mark.matrix
def test_sdist(tmp_path):
    with tarfile.open(package("sdist")) as sdist:
        assert not [name for name in sdist.getnames() if re.match(r"[^/]+/(build|dist)/", name)]
    run(new_pip(tmp_path), "install", "--no-cache-dir", package("sdist"))
    assert_works(tmp_path / "venv/bin/tensorpeek", tmp_path)


@pytest.mark.matrix
def test_the_arm_wheel_in_an_emulated_machine(tmp_path):
    with zipfile.ZipFile(package("wheel", "aarch64")) as wheel:
        wheel.extractall(tmp_path)
    tree = tmp_path / f"tensorpeek-{VERSION}.data/data"
    with emulated.booted(tmp_path) as environment:
        run(
            *(sys.executable, "-m", "pytest", "--full", "--basetemp", tmp_path / "tests"),
            *("tests/e2e/test_ggml_catch.py", "-k", "each_node_that_makes_a_nan"),
            cwd=ROOT,
            env=environment | {"TENSORPEEK_BUILD": str(tree), "CI": "true"},
        )


@pytest.fixture(scope="module")
def program():
    return old_linux.build_with_libtorch("catch.cpp")


@pytest.fixture(scope="module")
def in_old_linux(program, tmp_path_factory):
    """Runs a command in the old root, once the wheel is installed there."""
    home = tmp_path_factory.mktemp("home")
    wheel = shutil.copy(package("wheel"), home)
    shutil.copy(program.path, home)
    run_there = old_linux.runner(home, libtorch.BUILDS["pypi-newest"]().parent, programs.SOURCES)
    assert "version 2.28" in run_there("/lib64/libc.so.6")
    assert run_there("bash", "-c", "type -p cc c++ gcc g++ clang; true") == ""
    run_there("python", "-m", "venv", "venv")
    run_there("venv/bin/pip", "install", "--no-index", os.path.basename(wheel))
    return run_there


@pytest.fixture(params=["lldb", "gdb"])
def session(request, in_old_linux):
    flag, batch = ("-o", "-b") if request.param == "lldb" else ("-ex", "-batch")

    def session(*commands):
        options = [word for command in commands for word in [flag, command]]
        return in_old_linux("venv/bin/tensorpeek", request.param, batch, *options, "catch")

    return session


@pytest.mark.matrix
def test_doctor_on_old_linux(in_old_linux):
    assert in_old_linux("venv/bin/tensorpeek", "doctor").startswith("gdb: works\nlldb: works\n")


@pytest.mark.matrix
def test_commands_on_old_linux(session, program):
    said = session(
        f"b {program.location('thread')}", "run", "p x",
        "tensor save x x.npz --force", "tensor save x x.csv --force", 'tensor diff x.csv, x.npz["x"]',
        "tensor print round(eigvalsh(x @ x.T))", "tensor print x @ x[1]",
    )  # fmt: skip
    assert "float32[2, 3] cpu\n[[0., 1., 2.],\n [3., 4., 5.]]" in said
    assert "mismatched: 0 of 6" in said and "[ 1., 54.]" in said and "[14., 50.]" in said


@pytest.mark.matrix
def test_a_picture_on_old_linux(session, in_old_linux, program):
    """The root has no libpng, so the wheel must bring its own."""
    in_old_linux("rm", "-f", "x.png")
    session(f"b {program.location('thread')}", "run", "tensor save x x.png")
    assert in_old_linux("od", "-An", "-j1", "-N3", "-c", "x.png").split() == list("PNG")


@pytest.mark.matrix
def test_a_walk_on_two_threads_on_old_linux(session, in_old_linux):
    in_old_linux("truncate", "--size", "64M", "zeros.bin")
    said = session("tensor stats zeros.bin --shape 4096,4096 --dtype float32 --json")
    record = json.loads(said.splitlines()[-1])
    assert record["count"] == record["zeros"] == 4096 * 4096


@pytest.mark.matrix
def test_catching_a_nan_on_old_linux(session, program):
    said = session("tensor catch nan", "run", "continue", "continue")
    assert (
        f"aten::sqrt made 2 nan in 6 elements, the first at [0, 0]\nat {program.location('root')}"
        in said
    )
    assert "aten::acos made 4 nan" in said and "SqrtBackward0" in said


@pytest.mark.matrix
def test_catching_an_error_on_old_linux(session, program):
    said = session("tensor catch error", "run throw", "tensor print @in1")
    assert re.search("aten::matmul has thrown an exception: .*shapes cannot be multiplied", said)
    assert program.location("throw") in said and "[3., 4., 5.]]" in said
