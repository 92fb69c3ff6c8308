"""What the tests and benchmarks share: real debuggers, real libraries and programs to debug."""

import os
import platform
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENSORPEEK_BUILD", ROOT / "build")).resolve()
CACHE = Path(os.environ.get("TENSORPEEK_CACHE", Path.home() / ".cache" / "tensorpeek"))
# This is set while the debuggers are in an emulated machine. It runs a command there.
EMULATOR = os.environ.get("TENSORPEEK_EMULATOR")
PROCESSOR = "aarch64" if EMULATOR else platform.machine()  # that of the debuggers
SLOWDOWN = 10 if EMULATOR else 1  # Time limits are multiplied by this.
