"""tests/programs/broken.cpp, whose tensors are named STATE_KIND."""

import re

from . import libtorch, packages, programs


def build(*flags, compiler=programs.GCC):
    packages.apt("libeigen3-dev", "libopencv-core-dev")
    includes = ["-isystem/usr/include/eigen3", "-isystem/usr/include/opencv4"]
    return libtorch.build(
        "broken.cpp", *includes, *flags, then=["-lopencv_core"], compiler=compiler
    )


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
