"""Operators and methods mean what they do in the operand's own library, which gives the values."""

import json

import numpy as np
import pytest
from harness import libtorch, packages, programs
from harness.element_oracle import stopped


def eigen():
    packages.apt("libeigen3-dev")
    return programs.build("spellings.cpp", "-DWITH_EIGEN", "-isystem/usr/include/eigen3")


def armadillo():
    packages.apt("libarmadillo-dev")
    return programs.build("spellings.cpp", "-DWITH_ARMADILLO", "-larmadillo")


def opencv():
    packages.apt("libopencv-core-dev", version="4")
    return programs.build("spellings.cpp", "-isystem/usr/include/opencv4", "-lopencv_core")


def torch():
    api = f"{libtorch.BUILDS[libtorch.default]()}/include/torch/csrc/api/include"
    return libtorch.build("spellings.cpp", "-DWITH_TORCH", f"-isystem{api}")


@pytest.mark.parametrize("build, count", [(eigen, 43), (armadillo, 16), (opencv, 15), (torch, 51)])
def test_each_spelling(debugger, build, count):
    with stopped(debugger, build()) as console:
        assert len(console.records) == count
        for record in console.records:
            text = console.tensor(f"print {record['expression']} --json")
            assert text.startswith("{"), (record["expression"], text)
            shown = np.ravel(json.loads(text)["values"])
            np.testing.assert_allclose(shown, record["values"], 1e-6, err_msg=record["expression"])


def test_a_spelling_with_no_one_meaning_is_refused(debugger, tmp_path):
    with stopped(debugger, eigen()) as console:
        console.tensor(f"save A {tmp_path}/a.npy")
        for source in ["A * squares", f"A * {tmp_path}/a.npy", f"(A - {tmp_path}/a.npy) * A"]:
            assert "write a @ b for the matrix product, or multiply(a, b)" in console.tensor(
                f"print {source}"
            )
        assert console.tensor("print A.sqrt()").startswith(
            "the method sqrt means something in Eigen"
        )
        assert console.tensor("print A(1)").startswith("float64[3, 3] takes 2 indices")
    with stopped(debugger, opencv()) as console:
        assert "only the first channel" in console.tensor("print image + 1")
        for cast in ["(double)M", "(long)M / 2", "static_cast<double>(M)", "double(M)"]:
            assert not console.tensor(f"print {cast}").startswith(("float", "int")), cast


def test_a_checkpoint_has_pytorchs_methods(debugger, tmp_path):
    from torch import arange, save

    weight = arange(6.0).reshape(2, 3)
    save({"w": weight}, tmp_path / "saved.pt")
    with stopped(debugger, eigen()) as console:
        for method in ["transpose(0, 1)", "std()", "norm(1)"]:
            text = console.tensor(f'print {tmp_path}/saved.pt["w"].{method} --json')
            np.testing.assert_allclose(json.loads(text)["values"], eval(f"weight.{method}"), 1e-6)


def test_modules_and_containers_are_collections(debugger, tmp_path):
    with stopped(debugger, torch()) as console:

        def rows(line):
            return {
                row["name"]: row for row in json.loads(console.tensor(f"{line} --json"))["rows"]
            }

        assert list(rows("stats net")) == [
            "fc.weight", "fc.bias", "rest.0.weight", "rest.0.bias", "rest.0.running_mean",
            "rest.0.running_var", "rest.0.num_batches_tracked", "rest.1.weight",
        ]  # fmt: skip
        assert list(rows("stats net->fc")) == list(rows('stats net["fc"]')) == ["weight", "bias"]
        assert rows("stats batch")["1"]["tensor"] == {"dtype": "float64", "shape": [3, 3]}
        assert console.tensor("diff net net") == "matching: 8 of 8 tensors"

        differences = rows("diff net, named")
        assert differences["fc.weight"]["mismatched"] == 6
        assert differences["fc.weight"]["max_abs"] == pytest.approx(1)
        assert differences["fc.bias"]["remark"] == "only in the first"
        assert differences["extra"]["remark"] == "only in the second"

        weight = json.loads(console.tensor("print net->fc->weight --json"))["values"]
        np.savez(tmp_path / "net.npz", **{"weight": np.float32(weight), "bias": np.zeros(3)})
        assert console.tensor(f"diff net->fc {tmp_path}/net.npz").splitlines()[::2] == [
            "matching: 1 of 2 tensors",
            "bias  <the shapes differ: [2] and [3]>",
        ]
        assert 'the nearest are "fc.weight", ' in console.tensor('print net["fc.wieght"]')
