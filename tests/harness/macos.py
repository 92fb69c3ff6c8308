"""Builds for macOS on Apple silicon. Nothing here needs a Mac."""

import functools
import shutil

from . import BUILD, ROOT, packages, programs

CROSS_BUILD = BUILD / "arm64-macos"
LINKER = "ld64.lld-19"


def zig():
    return packages.pypi("ziglang==0.17.1") / "ziglang/zig"


def tool(name, *arguments):
    packages.apt("llvm-19")
    return packages.run(f"llvm-{name}-19", *arguments)


@functools.cache
def torch():
    """The `torch` directory of PyPI's wheel for macOS."""
    wanted = (ROOT / "tests/requirements-torch.txt").read_text().split()[0]
    options = ["--platform=macosx_14_0_arm64", "--only-binary=:all:"]
    return packages.pypi(wanted, *options) / "torch"


def _stub(name):
    """Stands in for a library of macOS, with the functions that Debian's exports."""
    library = packages.run("g++", f"-print-file-name={name}.so").strip()
    names = packages.run(
        "nm", "-Dj", "--defined-only", "--without-symbol-versions", library
    ).split()
    path = CROSS_BUILD / f"{name}.tbd"
    if not path.exists():
        CROSS_BUILD.mkdir(exist_ok=True)
        path.write_text(
            f"--- !tapi-tbd\ntbd-version: 4\ntargets: [arm64-macos]\ninstall-name: /usr/lib/{name}.dylib\n"
            f"exports:\n  - targets: [arm64-macos]\n    symbols: [_{', _'.join(names)}]\n...\n"
        )
    return path


def _run(*command):
    """Zig keeps a copy of all that it compiles."""
    return packages.run("env", f"ZIG_GLOBAL_CACHE_DIR={CROSS_BUILD}/zig", *command)


@functools.cache
def _configure():
    """The libraries' headers are of the versions that Homebrew has, which are newer than Debian's."""
    packages.apt("lld-19")
    libraries = packages.conda("fmt=12", "eigen=5", "cpp-expected", "nlohmann_json", "tomlplusplus")
    settings = {
        "ZIG": zig(),
        "LD64": shutil.which(LINKER),
        "CMAKE_BUILD_TYPE": "None",
        "CMAKE_PREFIX_PATH": libraries,
        "LLDB_INCLUDE_DIR": packages.unpacked_debs("liblldb-22-dev") / "usr/lib/llvm-22/include",
        "ZLIB_INCLUDE_DIR": zig().parent / "lib/libc/include/any-darwin-any",
        "ZLIB_LIBRARY": _stub("libz"),
        "PNG_PNG_INCLUDE_DIR": "/usr/include/libpng16",
        "PNG_LIBRARY": _stub("libpng"),
        "TENSORPEEK_HOT_LEVEL": 0,
        "TENSORPEEK_PORTABLE": "ON",
    }
    _run(
        *("cmake", "-S", ROOT, "-B", CROSS_BUILD, "-G", "Ninja"),
        *("--toolchain", ROOT / "cmake/toolchains/arm64-macos.cmake"),
        *(f"-D{name}={value}" for name, value in settings.items()),
    )


def plugin():
    """Builds the extension for VS Code, and returns the directory of the modules that are in it."""
    _configure()
    _run("cmake", "--build", CROSS_BUILD, "--parallel", 2, "--target", "vsix")
    return CROSS_BUILD / "lib/tensorpeek"


def compile_object(name, directory, *flags):
    source = programs.SOURCES / name
    path = directory / f"{source.stem}.o"
    target = ["-target", "aarch64-macos.14.0", "-fno-sanitize=undefined", "-std=c++20"]
    _run(zig(), "c++", *target, "-g", "-c", source, "-o", path, *flags)
    return path


def build(name, directory, *flags):
    """As on a Mac, the debug information stays in the object file."""
    _configure()
    compiled = compile_object(name, directory, *flags)
    path = compiled.with_suffix("")
    _run(
        *(zig(), "clang", "-target", "arm64-apple-macos14.0", "-nostdlib", "-fuse-ld=lld"),
        *(f"--ld-path={shutil.which(LINKER)}", "-Wl,-fixup_chains,-undefined,dynamic_lookup"),
        *(compiled, CROSS_BUILD / "libSystem.tbd", "-o", path, *flags),
    )
    return programs.Program(path, programs.SOURCES / name)
