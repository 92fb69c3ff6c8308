"""Rules for the sources: their layers, and nothing that differs between processors."""

import re
import subprocess

from harness import ROOT

COMMENT_OR_STRING = re.compile(r'//.*|"(?:\\.|[^"\\\n])*"')
LONG_DOUBLE = re.compile(
    r"""\blong\s+double\b | \bdouble\s+long\b | \bLDBL_ | \b(?:strtold|stold)\b
      | (?: \d\.\d* | \.\d+ | [\da-fA-F.][eEpP][-+]?\d+ ) [lL]\b
      | \b(?: fabs|sqrt|hypot|pow|exp|log|log2|log10|floor|ceil|trunc|round|rint|fma|fmod
            | frexp|ldexp|nextafter|copysign ) l\b""",
    re.VERBOSE,
)


def test_the_sources_do_not_use_long_double():
    """It is only a double on Apple silicon, so it cannot hold a 64-bit integer there."""
    uses = [
        f"{path.relative_to(ROOT)}: {use}"
        for folder in ["formatter", "plugin", "tests/unit"]
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".h", ".cpp")
        for use in LONG_DOUBLE.findall(COMMENT_OR_STRING.sub("", path.read_text()))
    ]
    assert uses == []


def test_the_build_refuses_an_include_from_a_higher_layer(tmp_path):
    def check(include):
        (tmp_path / "plugin/target/memory").mkdir(parents=True, exist_ok=True)
        (tmp_path / "plugin/target/memory/scan.h").write_text(f"#include {include}\n")
        command = ["cmake", f"-DROOT={tmp_path}", "-P", ROOT / "cmake/check_layers.cmake"]
        return subprocess.run(command, capture_output=True, text=True)

    assert check('"formatter/base/error.h"').returncode == 0
    for upward in [
        '"plugin/tensor/walk.h"',
        "<plugin/lldb/api.h>",
        '"plugin/target/../views/tree.h"',
    ]:
        refused = check(upward)
        assert refused.returncode != 0 and "plugin/target/memory/scan.h" in refused.stderr
