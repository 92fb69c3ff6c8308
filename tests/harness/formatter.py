"""The formatter by itself, through tests/unit/format_cases.cpp."""

import json

from . import BUILD
from .packages import run


def format_cases(cases):
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    return [
        json.loads(line) for line in run(BUILD / "tests/format_cases", input=lines).splitlines()
    ]
