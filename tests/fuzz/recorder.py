"""A pytest plugin that records the programs which the readers' tests stop in GDB, for the fuzzers.

So each library, version and compiler that is tested is also fuzzed, from the values and the
operands of its tests.
"""

import os
import re

import pytest
from harness import BUILD, ROOT
from harness.console import Console

RECORDINGS = BUILD / "fuzz/recordings"
READERS_TESTS = re.compile(
    r"test_(array_libraries|cutlass|define|dlpack|eigen|eigen_forms|ggml|gsl_and_boost|holders"
    r"|libtorch|libtorch_kinds|nested|numpy|onnxruntime|opencv|paddle|paths|runtimes)\.py"
    r"|::test_thrust"
)


def pytest_runtest_logreport(report):
    """The fuzzer fails on a reader with no recording, unless its library could not be installed."""
    if report.skipped and READERS_TESTS.search(report.nodeid):
        RECORDINGS.mkdir(parents=True, exist_ok=True)
        RECORDINGS.with_name("tests-were-skipped").touch()


def record(console, operands):
    RECORDINGS.mkdir(parents=True, exist_ok=True)
    program = console.program
    path = RECORDINGS / f"{program.source.name}-{program.path.parent.name}"
    console.tensor(f"define {ROOT / 'docs/own-types.toml'}")
    console(f"source {ROOT / 'tests/fuzz/record_in_gdb.py'}")
    reply = console(f"python record({str(path)!r}, {operands!r}); print('recorded')")
    assert reply.endswith("recorded"), reply


@pytest.fixture(scope="session", autouse=True)
def record_consoles():
    run_to, tensor, close = Console.run_to, Console.tensor, Console.close
    operands = {}

    def run_and_listen(console, mark, *arguments, **environment):
        is_wanted = READERS_TESTS.search(os.environ["PYTEST_CURRENT_TEST"])
        if is_wanted and mark == "main" and console.debugger.name == "gdb":
            operands[console] = []
        return run_to(console, mark, *arguments, **environment)

    def note_operand(console, line):
        if console in operands and line.startswith("print ") and "/" not in line:
            operands[console].append(re.sub(r"^print | --(precision|threshold) \w+", "", line))
        return tensor(console, line)

    def record_and_close(console):
        try:
            if console in operands and console.program.location("main") in console("frame"):
                record(console, operands[console])
        finally:
            close(console)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Console, "run_to", run_and_listen)
        patch.setattr(Console, "tensor", note_operand)
        patch.setattr(Console, "close", record_and_close)
        yield
