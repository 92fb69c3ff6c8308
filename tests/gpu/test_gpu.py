"""CUDA tensors on a real GPU. $LLDB, $GDB and $CUDA_GDB name the debuggers."""

import json
import re

import numpy as np
import pytest
from harness import cores, debuggers, gpu
from harness.console import Console
from harness.panes import Dap, Mi

COUNTED = "float32[2, 3] cuda:0 unsynced\n[[1., 2., 3.],\n [4., 5., 6.]]"
X = "float32[2, 3] cuda:0\n[[ 0.5000, -1.2500,  3.0000],\n [ 4.1000,     nan,  6.0000]]"
STILL_RUNNING = "<no values: work queued on cuda:0 is still running, so the values would be stale: try again, or step past it>"
CAPTURING = "<a CUDA graph is being captured: the work recorded in it has not run>"

every_debugger = pytest.mark.parametrize("name", ["lldb", "gdb", "cuda-gdb"])
calling_debuggers = pytest.mark.parametrize("name", ["lldb", "gdb"])


@pytest.fixture
def start(name):
    consoles = []

    def start(program, scene, mark="look", **environment):
        consoles.append(Console(debuggers.find(name), program))
        return consoles[-1].run_to(mark, scene, **environment)

    yield start
    for console in consoles:
        console.close()


def assert_program_noticed_nothing(console):
    assert console.continue_to("end").p("intact") == "true"


def body(text):
    return text.partition("\n")[2]


@every_debugger
def test_each_kind_of_memory(start, name):
    console = start(gpu.cuda_zoo(), "idle")
    ticks = console.tensor("print &ticks --shape 1 --dtype int64")
    # cuda-gdb reads without asking the driver, which is what knows the device's number.
    device = "cuda" if name == "cuda-gdb" else "cuda:0"
    for pointer in ["plain", "pooled", "managed"]:
        assert console.tensor(f"print {pointer} --shape 2,3") == COUNTED.replace(
            "cuda:0", device
        ), pointer
    assert console.tensor("print pinned --shape 2,3") == COUNTED.replace("cuda:0 unsynced", "cpu")
    assert (
        console.tensor("print halves --shape 2")
        == f"float16[2] {device} unsynced\n[ 0.5000, -2.0000]"
    )
    assert console.p("vector") == f"int32[3] {device} unsynced\n[7, 7, 7]"
    assert body(console.tensor("print freed --shape 4")).startswith("<no values: ")
    assert body(console.tensor("print plain --shape 2000 --strides 1000000")).startswith(
        "<no values: "
    )
    assert console.tensor("print &ticks --shape 1 --dtype int64") == ticks
    assert_program_noticed_nothing(console)


@calling_debuggers
@pytest.mark.parametrize(
    "scene, flag", [("late", ""), ("late-blocking", ""), ("late-side", "--sync")]
)
def test_waits_for_queued_work(start, scene, flag):
    console = start(gpu.cuda_zoo(), scene)
    assert body(console.tensor(f"print plain --shape 2 {flag}")) == "[42.,  2.]"
    assert_program_noticed_nothing(console)


@every_debugger
def test_work_that_does_not_end_is_reported(start):
    console = start(gpu.cuda_zoo(), "endless")
    assert "is still running, so the values would be stale" in console.tensor(
        "print plain --shape 2"
    )
    assert_program_noticed_nothing(console)


@calling_debuggers
def test_endless_work_on_another_stream_blocks_only_sync(start):
    console = start(gpu.cuda_zoo(), "endless-side")
    for pointer in ["pooled", "managed"]:
        assert console.tensor(f"print {pointer} --shape 2,3") == COUNTED
    assert body(console.tensor("print plain --shape 2 --sync")) == STILL_RUNNING
    assert_program_noticed_nothing(console)


@every_debugger
@pytest.mark.parametrize("scene", ["capture", "capture-blocking"])
def test_a_capture_survives(start, scene):
    console = start(gpu.cuda_zoo(), scene)
    for pointer in ["plain", "pooled"]:
        assert body(console.tensor(f"print {pointer} --shape 2")).startswith("[1., 2.]")
    assert_program_noticed_nothing(console)


@calling_debuggers
def test_sticky_error(start):
    text = start(gpu.cuda_zoo(), "sticky").tensor("print plain --shape 2")
    assert body(text) == "<no values: the CUDA driver reports CUDA_ERROR_ILLEGAL_ADDRESS>"


@calling_debuggers
def test_stopped_inside_the_driver(start):
    console = start(gpu.cuda_zoo(), "idle")
    address = re.search(r"0x\w+", console("p plain"))[0]
    console("b cuCtxGetCurrent")
    console("continue")
    assert "stopped inside the CUDA driver" in console.tensor(
        f"print {address} --shape 2 --dtype float"
    )


@every_debugger
def test_core_file(name, tmp_path):
    program = gpu.cuda_zoo()
    core = cores.dump(program, tmp_path, "abort")
    with Console(debuggers.find(name), program) as console:
        console.open_core(core).select_frame("main")
        for operand in ["plain --shape 2", "pooled --shape 2", "managed --shape 2", "vector"]:
            assert body(console.tensor(f"print {operand}")).startswith("<no values: "), operand
    core.unlink()


@pytest.mark.parametrize("name", ["cuda-gdb"])
def test_inside_a_kernel(start):
    console = start(gpu.cuda_zoo(), "kernel", "kernel")
    assert console.tensor("print input --shape 2,3") == COUNTED.replace("cuda:0 unsynced", "cuda")
    assert console.tensor("print halves --shape 2") == "float16[2] cuda\n[ 0.5000, -2.0000]"
    assert console.tensor("print tile") == "float32[2, 2] cuda\n[[10., 20.],\n [30., 40.]]"
    assert console.tensor("print own") == "float32[2] cuda\n[2.0000, 0.5000]"
    assert console.tensor("print row --shape 2") == "float32[2] cuda\n[30., 40.]"
    assert "<no values: cuda-gdb cannot read" in console.tensor("print input+4000000 --shape 2")


@every_debugger
@pytest.mark.parametrize(
    "allocator", ["backend:native", "expandable_segments:True", "backend:cudaMallocAsync"]
)
def test_torch_tensors(start, name, allocator):
    console = start(gpu.cuda_torch(), "idle", PYTORCH_CUDA_ALLOC_CONF=allocator)
    device = "cuda:0 unsynced" if name == "cuda-gdb" else "cuda:0"
    assert console.p("x") == X.replace("cuda:0", device)
    assert console.p("*exported") == X.replace("cuda:0", "cuda:0 unsynced")
    assert console.p("pinned") == X.replace("cuda:0", "cpu")
    assert console.tensor("print brain[0]") == f"bfloat16[2] {device}\n[0.5000, 4.0938]"
    assert (
        console.tensor("print wide[2]")
        == f"int32[10000000] {device}\n[20000000, 20000001, 20000002, ..., 29999997, 29999998, 29999999]"
    )
    assert (
        console.tensor("print weight --grad --style torch")
        == f"float32[2] {device}\ntensor([3., 3.], device='cuda:0')"
    )
    assert_program_noticed_nothing(console)


@calling_debuggers
def test_torch_current_stream(start):
    assert body(start(gpu.cuda_torch(), "late").p("target")) == "[42., 42.]"
    assert body(start(gpu.cuda_torch(), "endless").p("target")) == STILL_RUNNING


@calling_debuggers
def test_torch_graph_capture(start):
    console = start(gpu.cuda_torch(), "capture")
    assert console.p("target") == f"float32[2] cuda:0 capturing\n[1., 1.]\n{CAPTURING}"
    assert_program_noticed_nothing(console)


@calling_debuggers
def test_catch_and_trace(start, tmp_path):
    console = start(gpu.cuda_torch(), "root")
    console.tensor("catch nan")
    console.tensor(f"trace start {tmp_path}/trace.jsonl")
    assert "aten::sqrt made 2 nan in 2 elements, the first at [0]" in console("continue")
    assert console.tensor("print @in0") == "float32[2] cuda:0\n[-8., -8.]"
    assert_program_noticed_nothing(console)
    assert "could not check" not in console.tensor("catch")
    _header, *lines = map(json.loads, (tmp_path / "trace.jsonl").read_text().splitlines())
    results = {line["op"]: line["outputs"][0] for line in lines}
    assert (results["aten::sub"]["mean"], results["aten::sqrt"]["nan"]) == (-8, 2)


@calling_debuggers
def test_catch_leaves_a_capture_alone(start):
    console = start(gpu.cuda_torch(), "capture")
    console.tensor("catch nan")
    assert_program_noticed_nothing(console)
    assert "could not check 1" in console.tensor("catch")


@every_debugger
def test_every_command(start, tmp_path):
    console = start(gpu.cuda_torch(), "idle", PYTORCH_CUDA_ALLOC_CONF="expandable_segments:True")
    assert "max: 29999999 at [2, 9999999]" in console.tensor("stats wide")
    assert "[1, 1]" in console.tensor("find x nan")
    assert "mismatched: 0 of 3" in console.tensor("diff x[0] pinned[0]")
    console.tensor("snapshot x kept")
    assert body(console.tensor("print @kept")) == body(X)
    console.tensor(f"save wide[:, ::3] {tmp_path}/wide.npy")
    np.testing.assert_array_equal(
        np.load(tmp_path / "wide.npy"), np.arange(30_000_000).reshape(3, -1)[:, ::3]
    )
    assert re.search(r"wide +int32\[3, 10000000\] +cuda:0", console.tensor("list"))
    assert_program_noticed_nothing(console)


@pytest.mark.parametrize(
    "name, protocol", [("lldb", Dap), ("gdb", Dap), ("gdb", Mi), ("cuda-gdb", Mi)]
)
def test_expanding_in_a_pane(name, protocol):
    with protocol(debuggers.find(name), gpu.cuda_torch(), "look", ["idle"]) as pane:
        variables = pane.locals()
        assert "print or expand it" in variables["x"].value
        assert pane.values(variables["x"])["[1]"] == "[4.1, nan, 6]"
        assert pane.at(variables["wide"], "[2]", "[7]").value == "20000007"
