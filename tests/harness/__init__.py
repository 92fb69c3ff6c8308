"""What the tests and benchmarks share: real debuggers, real libraries and programs to debug."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENSORPEEK_BUILD", ROOT / "build")).resolve()
CACHE = Path(os.environ.get("TENSORPEEK_CACHE", Path.home() / ".cache" / "tensorpeek"))
