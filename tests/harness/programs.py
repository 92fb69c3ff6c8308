"""Builds the programs in tests/programs, as a user would: with plain -g."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from . import BUILD, EMULATOR, ROOT
from .packages import locked, run

SOURCES = ROOT / "tests" / "programs"
GCC = os.environ.get("GCC", "g++")
CLANG = os.environ.get("CLANG", "clang++")


@dataclass(frozen=True)
class Program:
    path: Path
    source: Path

    @property
    def command(self):
        """This runs it without a debugger."""
        return [EMULATOR, self.path] if EMULATOR else [self.path]

    def line(self, mark):
        """The number of the line that ends with `// break: MARK`."""
        lines = self.source.read_text().splitlines()
        return next(n for n, line in enumerate(lines, 1) if line.endswith(f"// break: {mark}"))

    def location(self, mark):
        return f"{self.source.name}:{self.line(mark)}"


def _text_with_headers(source):
    text = source.read_text()
    headers = (SOURCES / name for name in re.findall(r'#include "(.+)"', text))
    return text + "".join(_text_with_headers(header) for header in headers if header.exists())


def build(name, *flags, compiler=GCC, output=None):
    """Compiles tests/programs/NAME, unless that has been done with these flags."""
    source = SOURCES / name
    key = hashlib.sha256(repr((_text_with_headers(source), flags, compiler)).encode()).hexdigest()[
        :12
    ]
    path = BUILD / "programs" / key / (output or source.stem)
    with locked(path):
        if not path.exists():
            run(compiler, "-g", "-std=c++20", source, "-o", f"{path}.part", *flags)
            os.rename(f"{path}.part", path)
    return Program(path, source)
