"""The whole-tensor commands on libtorch's own kinds of tensor, and `tensor list`."""

import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from harness import cores, libtorch, programs
from harness.arena import QuietConsole, fields
from harness.text import number


def test_every_kind_of_tensor(debugger, tmp_path):
    oracle = tmp_path / "oracle.jsonl"
    with QuietConsole(debugger, libtorch.build("torch_zoo.cpp")) as console:
        console.run_to("main", ORACLE=oracle)
        records = [json.loads(line) for line in oracle.read_text().splitlines()]
        assert len(records) > 25
        for record in records:
            name, path = record["name"], tmp_path / "saved.npy"
            assert console.tensor(f"save {name} {path} --force").startswith("saved"), name
            saved = np.load(path)
            values = np.array([number(str(value)) for value in record["values"]], object)
            values = values.astype(complex).real if saved.dtype.kind == "f" else values
            np.testing.assert_array_equal(
                saved, values.astype(saved.dtype).reshape(record["shape"])
            )
            assert fields(console.tensor(f"stats {name}"))["zeros"] == str((saved == 0).sum()), name
            console.tensor(f"snapshot {name} copy")
            for other in ["@copy", path]:
                assert "largest difference: 0\n" in console.tensor(
                    f"diff {name} {other} --equal-nan"
                )


@pytest.mark.matrix
def test_frame_is_listed_by_every_debugger(any_debugger):
    with QuietConsole(any_debugger, libtorch.build("train.cpp")) as console:
        console.run_to("backward")
        names = [line.split()[0] for line in console.tensor("list").splitlines()]
        assert names == ["name", "x", "y", "model.weight", "logits", "p", "losses"]
        assert re.search(
            r"^0x\w+ +float32\[4, 2\] +cpu +shared$", console.tensor("list --all"), re.M
        )


@pytest.mark.parametrize("kind", ["live", pytest.param("core", marks=pytest.mark.matrix)])
def test_all_tensors_of_a_python_process(debugger, kind, tmp_path):
    python = programs.Program(Path(sys.executable), programs.SOURCES / "hoard.py")
    arguments = [str(python.source), str(tmp_path / "addresses")]
    with QuietConsole(debugger, python) as console:
        if kind == "core":
            console.open_core(cores.dump(python, tmp_path, *arguments))
        else:
            # LLDB resolves the link that makes it the virtual environment's Python.
            path = ":".join(entry for entry in sys.path if entry.endswith("-packages"))
            console.either(f"env PYTHONPATH={path}", f"set environment PYTHONPATH={path}")
            assert "SIGABRT" in console(f"run {' '.join(arguments)}")
        text = console.tensor("list --all")
        made = json.loads((tmp_path / "addresses").read_text())
        rows = {
            int(address, 16): (json.loads(shape), storage)
            for address, shape, storage in re.findall(
                r"^(0x\w+) +\S+ +\w+(\[.*?\]) +\w+ +(shared|\S+ \w*B)", text, re.M
            )
        }
        assert all(rows[address][0] == shape for address, shape in made["kept"])
        assert not rows.keys() & set(made["freed"]) and len(rows) < len(made["kept"]) + 10
        big, view, _, meta, sparse, quantised = (address for address, _ in made["kept"][:6])
        assert list(rows)[:2] == [big, view]
        assert re.search(rf"^{big:#x} +big .*\n{view:#x} +kept\[1\] ", text, re.M)
        assert [rows[address][1] for address in (big, view, meta, quantised)] == [
            "11.4 MiB", "shared", "0 B", "4.9 KiB",
        ]  # fmt: skip
        assert re.search(r"^cpu: \d+ tensors in \d+ storages, 11.7 MiB$", text, re.M)
        assert (
            console.tensor(f"print {view:#x} --as c10::TensorImpl")
            == "float32[3] cpu\n[5., 6., 7.]"
        )
        assert console.tensor(f"find {sparse:#x}[::-1] ==1 --as c10::TensorImpl") == (
            "3 of 9 elements are == 1\n[0, 2]: 1\n[1, 1]: 1\n[2, 0]: 1"
        )
        saved = console.tensor(f"save {quantised:#x} {tmp_path}/q.npy --as c10::TensorImpl")
        assert saved.endswith(", widened to float32")
        np.testing.assert_array_equal(np.load(tmp_path / "q.npy"), np.ones(5000, "f4"), strict=True)
