"""Each build of libtorch, with each compiler, against what the library says of its own tensors."""

import json
import re
import subprocess

import pytest
from harness import cores, libtorch
from harness.console import Console
from harness.text import assert_same_values

X = "float32[2, 3] cpu\n[[ 0.5000, -1.2500,  3.0000],\n [ 4.1000,     nan,  6.0000]]"


@pytest.fixture(scope="module", params=libtorch.MATRIX)
def zoo(request):
    name, compiler = request.param
    return libtorch.build("torch_zoo.cpp", libtorch=name, compiler=compiler)


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    return tmp_path_factory.mktemp("zoo") / "oracle.jsonl"


@pytest.fixture(scope="module")
def console(debugger, zoo, oracle):
    with Console(debugger, zoo) as console:
        if not console.is_lldb:
            console("set may-call-functions off")
        yield console.run_to("main", ORACLE=oracle)


def assert_agrees_with_libtorch(console, oracle):
    records = [json.loads(line) for line in oracle.read_text().splitlines()]
    assert len(records) > 25
    for record in records:
        text = console.tensor(f"print {record['name']} --precision full")
        assert re.match(rf"\w+{re.escape(str(record['shape']))} cpu\n", text), (
            record["name"],
            text,
        )
        assert_same_values(text, record["values"])
        if record["address"]:
            info = console.tensor(f"info {record['name']}")
            assert f"strides: {record['strides']}\n" in info
            assert f"address: {record['address']:#x}\n" in info


def test_values_shapes_and_strides(console, oracle):
    assert_agrees_with_libtorch(console, oracle)


def test_dtype_names(console):
    names = [console.tensor(f"print dtypes[{i}]").partition("[")[0] for i in range(11)]
    assert (
        " ".join(names)
        == "bool uint8 int8 int16 int32 int64 float16 bfloat16 float64 complex32 complex128"
    )


def test_every_way_to_hold_a_tensor(console):
    for expression in ["x", "reference", "pointer", "*pointer", "plain", "impl", "layer.weight",
                       "layer_pointer->weight", "pair[0]", "global_tensor"]:  # fmt: skip
        assert console.p(expression) == X, expression
        assert console.tensor(f"print {expression}") == X, expression
    for expression in [
        "batch[0]",
        "batch[-2]",
        "tagged",
        "owned",
        "shared",
        "opaque --as torch::Tensor",
    ]:
        assert console.tensor(f"print {expression}") == X, expression


def test_autograd(console):
    assert console.p("weight") == "float32[2] cpu requires_grad\n[1., 2.]"
    assert console.p("product") == "float32[2] cpu requires_grad grad_fn=MulBackward0\n[1., 4.]"
    assert console.p("first") == "float32[1] cpu requires_grad grad_fn=SliceBackward0\n[1.]"
    assert console.p("follower") == "float32[1] cpu requires_grad\n[1.]"
    # Its stored grad_fn is out of date, and PyTorch would make another.
    assert console.p("outdated") == "float32[1] cpu requires_grad\n[4.]"
    assert console.tensor("print weight --grad") == "float32[2] cpu\n[2., 4.]"
    assert console.tensor("print weight[1] --grad") == "float32[] cpu\n4."
    assert (
        console.tensor("print x --grad")
        == "float32[2, 3] has no gradient: it does not require grad"
    )
    assert console.tensor("print product --style torch").endswith(
        "\ntensor([1., 4.], grad_fn=<MulBackward0>)"
    )


def test_tensors_without_values_say_why(console):
    for name, text in {
        "undefined": "<undefined tensor>",
        "result": "<not constructed yet>",
        "meta": "float32[2, 3] meta\n<no values: a meta tensor has a shape and no data>",
        "released": "float32[4] cpu\n<no values: its data pointer is null: the storage was freed or never allocated>",
        "shrunk": "float32[4] cpu\n<no values: its elements take bytes 0 to 16 of a storage that has 8>",
    }.items():
        assert console.p(name) == text
    assert re.fullmatch(
        r"<not a live tensor: 0x\w+ holds no TensorImpl, so it is freed, overwritten or not constructed yet>",
        console.p("destroyed"),
    )
    assert console.tensor("print null") == "null: null pointer"


def test_sparse_and_quantised_tensors_show_their_dense_values(console):
    assert console.p("sparse") == "float32[2, 2] cpu sparse_coo\n[[1., 0.],\n [0., 1.]]"
    assert console.p("compressed") == "float32[2, 2] cpu sparse_csr\n[[1., 0.],\n [0., 1.]]"
    assert console.p("quantized") == "quint8[3] cpu quantized\n[0., 1., 2.]"


def test_a_summary_of_a_hundred_billion_elements(console):
    row = "[1., 1., 1., ..., 1., 1., 1.]"
    assert (
        console.p("huge")
        == "float32[100000, 1000000] cpu\n[" + ",\n ".join([row] * 3 + ["..."] + [row] * 3) + "]"
    )


def test_core_file(debugger, zoo, tmp_path):
    core = cores.dump(zoo, tmp_path, "abort", ORACLE=tmp_path / "oracle")
    with Console(debugger, zoo) as console:
        console.open_core(core).select_frame("main")
        assert console.p("x") == X
        assert console.p("product").startswith(
            "float32[2] cpu requires_grad grad_fn=MulBackward0\n"
        )
        assert_agrees_with_libtorch(console, tmp_path / "oracle")
    core.unlink()


def test_attached_process(debugger, zoo, tmp_path):
    with (
        subprocess.Popen(
            [zoo.path, "wait"], stdout=subprocess.PIPE, env={"ORACLE": tmp_path / "oracle"}
        ) as process,
        Console(debugger, zoo) as console,
    ):
        try:
            assert process.stdout.readline() == b"ready\n"
            console(f"attach {process.pid}")
            assert console.select_frame("main").p("x") == X
            assert_agrees_with_libtorch(console, tmp_path / "oracle")
        finally:
            process.kill()
