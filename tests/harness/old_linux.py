"""A root with the glibc 2.28 and libstdc++ 8 of RHEL 8, both debuggers and Python, and no compiler."""

import functools

from . import libtorch, packages


def _compiler():
    return packages.conda("gxx_impl_linux-64=14.3", "sysroot_linux-64=2.28")


def _runtime():
    return packages.conda("libstdcxx-ng=8.5", "libgcc-ng=8.5", "libzlib=1.2", "--no-deps") / "lib"


def runner(home, *shared):
    """Returns a function that runs a command there. It can write in `home`, and read `shared`."""
    packages.apt("bubblewrap")
    tools = packages.conda("gdb=14.2", "lldb=18.1.8", "python=3.11", "bash", "coreutils")
    options = [
        "--ro-bind", _compiler() / "x86_64-conda-linux-gnu/sysroot/lib64", "/lib64",
        "--ro-bind", _runtime(), "/usr/lib64",
        "--symlink", tools / "bin", "/bin",
        "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
        "--bind", home, "/home", "--chdir", "/home",
    ]  # fmt: skip
    for directory in [tools, *shared]:
        options += ["--ro-bind", directory, directory]
    variables = ["--clearenv", "--setenv", "HOME", "/home", "--setenv", "PATH", "/bin"]
    variables += ["--setenv", "SHELL", "/bin/bash"]
    return functools.partial(packages.run, "bwrap", *options, *variables)


def build_with_libtorch(name):
    """Links as RHEL's newer compilers do: the archive supplies only what the old library lacks."""
    flags = [
        "-specs=builtin.specs",
        "-pthread",
        "-static-libstdc++",
        str(_runtime() / "libstdc++.so.6"),
    ]
    compiler = str(_compiler() / "bin/x86_64-conda-linux-gnu-g++")
    return libtorch.build(name, libtorch="pypi-newest", then=flags, compiler=compiler)
