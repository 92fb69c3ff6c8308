"""What can be checked of macOS on Linux: the build, Mach-O files, libc++ and the scripts."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from harness import (
    BUILD,
    CACHE,
    ROOT,
    debuggers,
    element_oracle,
    libtorch,
    macho,
    macos,
    packages,
    programs,
)
from harness.console import Console


def floats(*values):
    return f"float32[{len(values)}] cpu\n[{', '.join(f'{value}.' for value in values)}]"


def demangled(names):
    """On macOS, int64_t is long long."""
    text = packages.run("c++filt", input="\n".join(names))
    return set(text.replace("long long", "long").splitlines())


def defined_in(*arguments):
    options = ["--defined-only", "--extern-only", "--without-symbol-versions", "--quiet", "-j"]
    return demangled(packages.run("nm", *options, *arguments).split())


@pytest.fixture(scope="module")
def modules():
    return macos.plugin()


@pytest.mark.parametrize(
    "module, exported, libraries",
    [
        ("libtensorpeek.so", "__ZN4lldb16PluginInitializeENS_10SBDebuggerE", ["libSystem.B"]),
        (
            "libtensorpeek_host.so",
            r"_tensorpeek_(start|python_\w+)",
            ["libSystem.B", "libpng", "libz"],
        ),
    ],
)
def test_a_module_is_a_bundle_that_exports_only_its_entry_points(
    modules, module, exported, libraries
):
    path = modules / module
    assert re.search(r"ARM64 .* BUNDLE ", macos.tool("otool", "-hv", path))
    assert sorted(re.findall(r"\t\S+/(\S+)\.dylib", macos.tool("otool", "-L", path))) == libraries
    names = re.findall(r"^0x\w+ +(\S+)", macos.tool("objdump", "-m", "--exports-trie", path), re.M)
    assert all(re.fullmatch(exported, name) for name in names)
    on_linux = packages.run("nm", "-Dj", "--defined-only", BUILD / "lib/tensorpeek" / module)
    assert sorted(names) == sorted(f"_{name}" for name in on_linux.split())


def test_the_extension_is_for_apple_silicon(modules):
    with zipfile.ZipFile(macos.CROSS_BUILD / "tensorpeek.vsix") as vsix:
        assert b'TargetPlatform="darwin-arm64"' in vsix.read("extension.vsixmanifest")
        for name in ["libtensorpeek.so", "libtensorpeek_host.so", "tensorpeek_lldb.py"]:
            assert vsix.read(f"extension/lib/tensorpeek/{name}") == (modules / name).read_bytes()


def test_what_the_modules_leave_undefined_is_in_lldb_or_libcxx(modules):
    oldest = debuggers.find("lldb-14").path.parents[3]
    in_lldb = defined_in("-D", next(oldest.glob("lib/*-gnu/liblldb-*.so.1")))
    archives = [flag for flag in element_oracle.standard_library("libc++") if flag.endswith(".a")]
    in_libcxx = defined_in(*archives)

    def looked_up(module):
        listed = macos.tool("nm", "-um", modules / module)
        names = re.findall(r"external _(\w+) \(dynamically looked up\)", listed)
        return demangled(names)

    assert looked_up("libtensorpeek.so") <= in_libcxx
    assert looked_up("libtensorpeek_host.so") & in_lldb
    in_compiler_rt = {"__divdc3", "__muldc3"}  # Apple's compiler links this library itself.
    assert looked_up("libtensorpeek_host.so") - in_lldb - in_libcxx <= in_compiler_rt


def test_the_functions_that_lldb_is_asked_for_are_named_as_on_macos(modules, tmp_path):
    """A name with a class of the standard library in it is mangled in another way with libc++."""
    contents = (modules / "libtensorpeek_host.so").read_bytes()
    (asked,) = set(re.findall(rb"\0(_ZNK?4lldb\w*St\d\w+)(?=\0)", contents))
    include = packages.unpacked_debs("liblldb-22-dev") / "usr/lib/llvm-22/include"
    caller = macos.compile_object(
        "lldb_caller.cpp", tmp_path, f"-I{include}", "-fno-access-control"
    )
    assert f"_{asked.decode()}" in macos.tool("nm", "-uj", caller).split()


@pytest.fixture(scope="module")
def globals_program(tmp_path_factory):
    return macos.build("macos_globals.cpp", tmp_path_factory.mktemp("globals"))


@pytest.mark.only("lldb")
def test_globals_with_no_process(any_debugger, globals_program):
    with Console(any_debugger, globals_program) as console:
        assert console.tensor("print matrix[1]") == floats(4, 5, 6)
        assert console.tensor("print counts") == "int64[2] cpu\n[-1,  7]"
        assert console.tensor("print turns") == "complex64[2] cpu\n[ 0.+1.j, -1.+0.j]"
        assert console.tensor("print extended * 2") == "float64[2] cpu\n[1., 5.]"


@pytest.fixture(scope="module")
def torch_process(tmp_path_factory):
    """The code of the real libtorch has made these tensors."""
    flags = packages.run(ROOT / "scripts/torch-flags", macos.torch()).splitlines()
    flags += ["-isystem", macos.torch() / "include/torch/csrc/api/include"]
    directory = tmp_path_factory.mktemp("torch")
    program = macos.build("macos_torch.cpp", directory, *flags, "-fno-access-control", "-w")
    libraries = [macos.torch() / f"lib/lib{name}.dylib" for name in ["c10", "torch_cpu"]]
    return macho.Process(program.path, *libraries).run("main")


@pytest.mark.only("lldb")
def test_the_real_libtorch_in_a_core_file(any_debugger, torch_process, tmp_path):
    counts = "int64[3] cpu\n[-1,  0,  1]"
    leaf = "float32[2] cpu requires_grad\n[1., 2.]"
    expected = {
        "matrix": "float32[2, 3] cpu\n[[0., 1., 2.],\n [3., 4., 5.]]",
        "transposed[0]": floats(1, 4),
        "halves": "float16[2] cpu\n[4., 5.]",
        "counts": counts,
        "maybe": counts,
        "list[1]": counts,
        "leaf": leaf,
        "leaf --grad": floats(7, 8),
        "result": "float32[2] cpu requires_grad grad_fn=CopyBackwards\n[3., 4.]",
        "custom": "float32[2] cpu requires_grad grad_fn=InlineBackward\n[5., 6.]",
        'net["child.weight"]': leaf,
        'net.children_["child"]["weight"]': leaf,
        'net.buffers_["a_name_too_long_to_be_stored_inline"]': counts,
    }
    with Console(any_debugger) as console:
        torch_process.open_core_in(console, tmp_path / "core")
        assert {name: console.tensor(f"print made->{name}") for name in expected} == expected
        summaries = {"undefined": "<undefined tensor>", "maybe": counts, "sizes": "cpu\n[2, 3]"}
        # LLDB 18's `target variable` follows no path, with or without the plugin.
        command = "expression" if any_debugger.version == 18 else "target variable"
        for name, summary in summaries.items():
            assert console(f"{command} made->{name}").endswith(summary)


def test_lldb_finds_the_symbols_of_the_real_libtorch():
    """The readers want code or data, by a name without Mach-O's underscore."""
    sources = "".join(path.read_text() for path in ROOT.glob("plugin/libraries/libtorch/*.cpp"))
    sources = re.sub(r'"\s+"', "", sources)
    names = re.findall(r'"(_Z\w+)"', sources)
    names += [f"_ZTVN{name}E" for name in re.findall(r'"(\d+(?:c10|at)\d+\w+Impl)"', sources)]
    assert len(names) >= 7
    with Console(debuggers.find("lldb"), plugin=False) as console:
        console(f"target create --no-dependents {macos.torch()}/lib/libc10.dylib")
        console(f"target modules add {macos.torch()}/lib/libtorch_cpu.dylib")
        for name in names:
            found = f"lldb.debugger.GetSelectedTarget().FindSymbols('{name}').symbols"
            kinds = "(lldb.eSymbolTypeCode, lldb.eSymbolTypeData)"
            assert console(f"script sum(s.type in {kinds} for s in {found})") == "1", name


# The last short string has 22 characters. In the other layout, " " is the size of a string of 16.
KEYS = ["w", "bias", "", "x" * 22, "y" * 23, " " + "z" * 15, "a.key.that.is.on.the.heap" * 20]


@pytest.mark.parametrize("layout", ["default", "alternate"])
def test_the_layouts_of_libcxx_strings(debugger, layout):
    flags = ["-D_LIBCPP_ABI_ALTERNATE_STRING_LAYOUT"] if layout == "alternate" else []
    flags += element_oracle.standard_library("libc++")
    program = programs.build("libcxx_strings.cpp", *flags, compiler=programs.CLANG)
    with Console(debugger, program) as console:
        console.run_to("main", *(f'"{key}"' for key in KEYS))
        assert console.p("is_alternate") == str(layout == "alternate").lower()
        for i, key in enumerate(KEYS, 1):
            for container in ["ordered", "hashed"]:
                assert console.tensor(f'print {container}["{key}"]') == f"int32[1] cpu\n[{i}]"
        assert console.tensor("print ordered[first]") == "int32[1] cpu\n[1]"
        assert console.tensor('print hashed["b"]').endswith(f'no key "b" among its {len(KEYS)}')

        console(f"p ((char*)&first)[{23 if layout == 'alternate' else 0}] = 100")
        assert "corrupt string" in console.tensor("print ordered[first]")


def as_macos(*arguments, home, path):
    """Runs the launcher, which is told that this is macOS."""
    code = "import runpy, subprocess, sys; sys.platform = 'darwin'; sys.argv.pop(0); "
    code += "runpy.run_path(sys.argv[0], run_name='__main__')"
    command = [sys.executable, "-c", code, BUILD / "bin/tensorpeek", *arguments]
    environment = {"HOME": home, "PATH": path}
    return subprocess.run(command, env=environment, text=True, capture_output=True)


def link_programs(directory, names):
    for name in names.split():
        (directory / name).symlink_to(shutil.which(name))


def test_doctor_compiles_a_program_to_try(tmp_path):
    (tmp_path / "lldb").symlink_to(debuggers.find("lldb").path)
    done = as_macos("doctor", home=tmp_path, path=tmp_path)
    assert done.returncode == 1 and "run `xcode-select --install`" in done.stderr

    link_programs(tmp_path, "cc as ld")
    assert as_macos("enable", home=tmp_path, path=tmp_path).returncode == 0
    done = as_macos("doctor", home=tmp_path, path=tmp_path)
    assert done.returncode == 0
    assert done.stdout.startswith(f"lldb: works\n{tmp_path}/.lldbinit: loads it\n")


def test_doctor_finds_debug_information_in_object_files(globals_program, tmp_path):
    bare = macos.build("macos_globals.cpp", tmp_path, "-g0").path
    (tmp_path / "lldb").symlink_to(debuggers.find("lldb").path)
    link_programs(tmp_path, "cc as ld")
    said = as_macos("doctor", globals_program.path, bare, home=tmp_path, path=tmp_path).stdout
    assert f"{globals_program.path}: has debug information" in said
    assert f"{bare}: has no debug information" in said


@pytest.fixture
def mac(tmp_path):
    """Runs a script with stand-ins for uname, Homebrew and CMake, and no apt, nproc or GDB."""
    tools, keg = tmp_path / "bin", tmp_path / "opt/lldb/bin"
    for directory in [tools, keg, tmp_path / "build"]:
        directory.mkdir(parents=True)
    (keg / "lldb").symlink_to(debuggers.find("lldb").path)
    for name in ["lib", "programs"]:
        (BUILD / name).mkdir(exist_ok=True)
        (tmp_path / "build" / name).symlink_to(BUILD / name)
    link_programs(tools, "as bash cmp dirname g++ getconf grep ld")
    (tmp_path / "old_bash").write_text("BASH_COMPAT=3.2; enable -n mapfile readarray || true\n")
    scripts = {
        "uname": "echo Darwin",
        "cmake": f'echo "cmake $* with $CMAKE_PREFIX_PATH" >>{tmp_path}/log',
        "brew": f"""case $1 in
            list) [ $3 != lldb -a $3 != fmt ];;
            --prefix) echo {tmp_path}${{2:+/opt/$2}};;
            *) echo "brew $*" >>{tmp_path}/log;;
        esac""",
    }
    for name, text in scripts.items():
        (tools / name).write_text(f"#!/bin/sh\n{text}\n")
        (tools / name).chmod(0o755)

    def run(script, *arguments, **variables):
        environment = {"HOME": Path.home(), "PATH": tools, "TENSORPEEK_CACHE": CACHE}
        environment |= {"TENSORPEEK_BUILD": tmp_path / "build", **variables}
        environment["BASH_ENV"] = tmp_path / "old_bash"
        output = packages.run(
            ROOT / "scripts" / script, *arguments, env=environment, stdin=subprocess.DEVNULL
        )
        log = (tmp_path / "log").read_text().splitlines()
        assert log[0] == "brew install --quiet lldb fmt"
        assert log[1].endswith(f" with {tmp_path}/opt/lldb:{tmp_path}")
        assert re.match(r"cmake --build \S+ --parallel \d+ ", log[2])
        return output

    return run


def test_the_demo_with_homebrew(mac):
    output = mac("demo", LIBTORCH=libtorch.BUILDS["debian"]())
    assert "at::Tensor) float32[2, 3] cpu\n" in output


def test_the_tests_with_homebrew(mac, tmp_path):
    assert re.search(
        r"\b\d{2,} passed, \d+ deselected in", mac("test", f"--basetemp={tmp_path}/tests")
    )
    macos.compile_object("arena.cpp", tmp_path)  # the program that they debug
