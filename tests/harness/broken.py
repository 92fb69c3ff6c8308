"""tests/programs/broken.cpp, whose tensors are named STATE_KIND."""

import os
import re
import shutil

from . import cores, debuggers, libtorch, packages, programs
from .console import Console


def build(*flags, compiler=programs.GCC):
    packages.apt("libeigen3-dev", "libopencv-core-dev")
    includes = ["-isystem/usr/include/eigen3", "-isystem/usr/include/opencv4"]
    return libtorch.build(
        "broken.cpp", *includes, *flags, then=["-lopencv_core"], compiler=compiler
    )


def core_without_a_library(directory):
    library = shutil.copy(libtorch.BUILDS["pypi-newest"]() / "lib/libc10.so", directory)
    core = cores.dump(build(), directory, "abort", LD_LIBRARY_PATH=str(directory))
    os.remove(library)
    return core


def core_cut_in_the_heap(directory):
    """Only what was allocated before the elements of `sound_mat` is left of it."""
    core = cores.dump(build(), directory, "abort")
    with Console(debuggers.find("gdb"), build()) as console:
        info = console.open_core(core).select_frame("main").tensor("info sound_mat")
    return cores.cut(core, int(re.search(r"address: (\w+)", info)[1], 16), only_there=True)


def operands():
    """Each variable, and for a vector of tensors its first element."""
    source = (programs.SOURCES / "broken.cpp").read_text().partition("int main")[2]
    names = re.findall(r"[\w&>] ((?!a_)\w+_(?:tensor|matrix|mat|batch))\b", source)
    return [name + "[0]" * name.endswith("batch") for name in names]


def reading_commands(operand, directory):
    """Each command that reads all of a tensor."""
    return [
        f"stats {operand}", f"find {operand} nan", f"snapshot {operand} copy",
        f"diff {operand} {operand}", f"plot {operand}", f"save {operand} {directory}/a.npy --force",
    ]  # fmt: skip
