"""`tensor list` on a frame. test_commands_on_libtorch.py has `--all`."""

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
