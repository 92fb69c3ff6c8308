"""`tensor list` on a frame. test_commands_on_libtorch.py has `--all`."""

import pytest
from harness import programs
from harness.console import Console


def test_members_elements_and_pointers(any_debugger):
    with Console(any_debugger, programs.build("members.cpp")) as console:
        assert console.tensor("list") == "the program is not running"
        lines = console.run_to("forward").tensor("list").splitlines()
        rows = dict(" ".join(line.split()).split(" ", 1) for line in lines)
        names = [
            "this->inherited",
            "this->layers[0].weight",
            "this->layers[1].weight",
            "this->owned",
            "input",
        ]
        names += [f"many[{i}]" for i in range(16)]
        assert rows == {
            "name": "tensor device size library",
            **dict.fromkeys(names, "float32[2, 3] cpu 24 B dlpack"),
            "absent": "<null pointer>",
            "many[...]": "<4 more>",
            "later": "<not constructed yet>",
        }
        assert console.tensor("stats this->layers[1].weight").startswith(
            "float32[2, 3] cpu\ncount: 6"
        )


@pytest.mark.parametrize("compiler", [programs.GCC, programs.CLANG])
def test_the_captures_of_a_lambda(debugger, compiler):
    with Console(debugger, programs.build("members.cpp", compiler=compiler)) as console:
        lines = console.run_to("lambda").tensor("list").splitlines()[1:]
        names = [line.split()[0] for line in lines if "float32[2, 3]" in line]
        assert len(lines) == 4, lines
        assert {name.removeprefix("this->") for name in names} == {
            "by_value", "by_reference", "inputs[0]", "input",
        }  # fmt: skip
        for name in names:
            assert console.tensor(f"print {name}").startswith("float32[2, 3] cpu\n[[0., "), name


def test_at_most_500_rows(debugger):
    with Console(debugger, programs.build("members.cpp")) as console:
        lines = console.run_to("main").tensor("list").splitlines()
        assert len(lines) == 502 and lines[-1] == "..."
