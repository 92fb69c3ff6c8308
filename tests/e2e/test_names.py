"""Names that come from the program cannot steer the terminal. ggml's and NumPy's tests have more."""

import re

import pytest
from harness import programs
from harness.console import Console


@pytest.mark.parametrize(
    "controls, escaped",
    [(b"\x1b[K\xc2\x9b", r"\\x1b\[K\\xc2\\x9b"), (b"\x9b2J\x07\x7f", r"\\x9b2J\\x07\\x7f")],
    ids=["utf-8", "8-bit"],
)
def test_types_members_variables_files_and_keys(debugger, controls, escaped, tmp_path):
    built = programs.build("names.cpp")
    program = programs.Program(tmp_path / "names", built.source)
    program.path.write_bytes(built.path.read_bytes().replace(b"STEER", controls))
    program.path.chmod(0o700)
    with Console(debugger, program) as console:
        console.run_to("main")
        for line in ["list", "print object", "print pointer", "print object.absent", "print object[0]",
                     "print derived --shape 2", "print values[object]", "print named[key]",
                     "print by_pointer[0]", "print object+object", "break visit sample nan"]:  # fmt: skip
            reply = console.tensor(line)
            reply = re.sub(r"^Breakpoint \d+ at .*\n", "", reply)  # GDB's own words
            assert not re.search(r"[^ -~\n]", reply), (line, reply)
            # GDB's Python refuses a name that is not UTF-8.
            assert re.search(rf"{escaped}|can't decode|^cannot evaluate", reply), (line, reply)
        assert console.p("sample") == "float32[2] cpu\n[0., 0.]"
