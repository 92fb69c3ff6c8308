"""The sources avoid what differs between the processors that tensorpeek should be built for."""

import re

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
