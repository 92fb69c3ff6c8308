"""Device tensors in real debuggers, on the stand-in driver. tests/gpu has those for a real one."""

import re
import shutil

import pytest
from harness import cores, debuggers, packages, programs, stand_in
from harness.console import Console

VALUES = "[[1., 2., 3.],\n [4., 5., 6.]]"
X = f"float32[2, 3] cuda:0\n{VALUES}"
UNSYNCED = f"float32[2, 3] cuda:0 unsynced\n{VALUES}"
UNREAD = "float32[2, 3] cuda:0 <no values: print or expand it to copy them>"


@pytest.fixture(scope="module")
def console(debugger):
    with Console(debugger, stand_in.program()) as console:
        yield console


def start(console, scene, mark="look", driver_flags=()):
    console.either("breakpoint delete -f", "delete")
    console.tensor("reset")
    return console.run_to(mark, *stand_in.arguments(scene, *driver_flags))


def number(console, expression):
    return int(
        console.tensor(f"print &{expression} --shape 1 --dtype int64").rpartition("[")[2][:-1]
    )


def reason(text):
    match = re.search(r"\n<no values: (.*)>$", text)
    assert match, text
    return match[1]


def assert_program_noticed_nothing(console):
    assert re.search(r"nullptr|0x0+$", console.continue_to("end")("p damage"))


def test_a_copy_leaves_no_trace(any_debugger):
    with Console(any_debugger, stand_in.program()) as console:
        start(console, "idle")
        if any_debugger.name.startswith("cuda-gdb"):  # which reads by itself, and sees no GPU here
            assert reason(console.p("x")) == "cuda-gdb has no CUDA device to read from"
            return
        console("b cuMemcpyAsync")
        ticks = number(console, "ticks")
        assert console.p("x") == X
        assert (
            console.tensor("print pooled --shape 2,3") == f"float32[2, 3] cuda:1 unsynced\n{VALUES}"
        )
        assert number(console, "ticks") == ticks
        # What was copied is forgotten when any of the program runs.
        console.either("breakpoint delete -f", "delete")
        console("call overwrite()")
        assert console.p("x").startswith("float32[2, 3] cuda:0\n[[9., 2., 3.],")
        assert_program_noticed_nothing(console)


def test_each_type_and_kind_of_memory(console):
    start(console, "idle")
    assert console.p("second") == f"float32[2, 3] cuda:1\n{VALUES}"
    assert (
        console.p("exchanged")
        == "float32[3, 2] cuda:1 unsynced\n[[1., 4.],\n [2., 5.],\n [3., 6.]]"
    )
    assert (
        console.p("image") == "uint8[2, 1, 3] cuda:0 unsynced\n[[[10, 20, 30]],\n\n [[40, 50, 60]]]"
    )
    assert (
        console.tensor("print halves --shape 2") == "float16[2] cuda:0 unsynced\n[ 0.5000, -2.0000]"
    )
    assert console.tensor("print managed --shape 2,3") == UNSYNCED
    assert console.tensor("print pinned --shape 2,3") == f"float32[2, 3] cpu\n{VALUES}"
    assert console.tensor("print pinned --shape 2,3 --device cuda") == UNSYNCED
    assert console.tensor("print x[:, ::-2]") == "float32[2, 2] cuda:0\n[[3., 1.],\n [6., 4.]]"
    assert_program_noticed_nothing(console)


def test_bad_pointers_are_never_zeros(console):
    start(console, "idle")
    for operand, pattern in {
        "plain --shape 2 --device cpu": r"the memory at 0x\w+ cannot be read",
        "plain+500 --shape 2": r"the CUDA driver knows no allocation at 0x\w+: it may have been freed",
        "plain --shape 7": "the CUDA driver reports CUDA_ERROR_INVALID_VALUE",
        "plain[:2] --shape 7": None,
        "orphaned --shape 2": "cuda:2 has no active context to copy with",
    }.items():
        text = console.tensor(f"print {operand}")
        assert re.fullmatch(pattern, reason(text)) if pattern else text.endswith("[1., 2.]"), text
    assert_program_noticed_nothing(console)


def test_copies_only_what_is_shown_and_only_once_a_stop(console):
    start(console, "idle")
    assert console.p("large").startswith(
        "float32[32768, 65536] cuda:0\n[[0., 0., 0., ..., 0., 0., 0.],"
    )
    assert number(console, "driver->bytes_copied") == 36 * 4
    calls = number(console, "driver->calls")
    console.p("large")
    assert number(console, "driver->calls") == calls
    console.continue_to("end").p("large")
    assert number(console, "driver->calls") == 2 * calls


def test_device_reads(console):
    start(console, "idle", "callee")
    assert UNREAD in console("bt")
    assert reason(console.tensor("print argument --device-reads never")) == "device_reads is never"
    assert console.tensor("info argument").startswith("float32[2, 3] cuda:0\nlibrary: libtorch")
    assert number(console, "driver->calls") == 0
    console.tensor("set device_reads always")
    assert "float32[2, 3] cuda:0 [[1, 2, 3], [4, 5, 6]]" in console("bt")
    assert_program_noticed_nothing(console)


@pytest.mark.parametrize(
    "scene, flag",
    [("late", ""), ("late-blocking", ""), ("late-torch", ""), ("late-side", "--sync")],
)
def test_waits_for_queued_work(console, scene, flag):
    assert (
        start(console, scene).tensor(f"print x[0] {flag}") == "float32[3] cuda:0\n[42.,  2.,  3.]"
    )
    assert_program_noticed_nothing(console)


def test_work_on_a_stream_that_is_not_known_is_admitted(console, tmp_path):
    start(console, "late-side")
    assert console.tensor("print plain --shape 2") == "float32[2] cuda:0 unsynced\n[1., 2.]"
    for command in [
        "find plain nan",
        "diff x[0, :2] plain",
        "snapshot plain copy",
        f"save plain {tmp_path}/a.npy",
    ]:
        assert console.tensor(f"{command} --shape 2").endswith(
            "\n<unsynced: work that is queued on the GPU may not have run>"
        )
    for flag in ["--sync", ""]:  # one wait serves until the program runs again
        assert console.tensor(f"print plain --shape 2 {flag}") == "float32[2] cuda:0\n[42.,  2.]"
    assert console.tensor("print pooled --shape 2").startswith("float32[2] cuda:1 unsynced\n")


def test_a_call_in_the_operand_drops_what_was_copied(console):
    assert start(console, "idle").p("x") == X
    assert console.tensor("print overwritten(x)[0]") == "float32[3] cuda:0\n[9., 2., 3.]"


def test_rocm_is_named(console, tmp_path):
    hip = shutil.copy(stand_in.arguments("idle")[1], tmp_path / "libamdhip64.so.6")
    console.either("breakpoint delete -f", "delete")
    console.run_to("look", "idle", hip)
    assert reason(console.p("x")) == "the program uses ROCm, whose memory tensorpeek does not read"


def test_work_that_does_not_end_is_reported(console):
    start(console, "endless")
    for name in ["x", "image"]:
        assert (
            reason(console.p(name))
            == "work queued on cuda:0 is still running, so the values would be stale: try again, or step past it"
        )
    assert_program_noticed_nothing(console)


@pytest.mark.parametrize("scene", ["capture-blocking", "capture-torch", "capture-side"])
def test_a_capture_survives(console, scene):
    # No call reveals a capture on a stream that is neither blocking nor libtorch's current one.
    note = "\n<a CUDA graph is being captured: the work recorded in it has not run>"
    expected = X if scene == "capture-side" else f"float32[2, 3] cuda:0 capturing\n{VALUES}{note}"
    assert start(console, scene).p("x") == expected
    assert_program_noticed_nothing(console)


@pytest.mark.parametrize(
    "code, name", [(700, "ILLEGAL_ADDRESS"), (3, "NOT_INITIALIZED"), (4, "DEINITIALIZED")]
)
def test_driver_errors_are_named(console, code, name):
    assert reason(start(console, str(code)).p("x")) == f"the CUDA driver reports CUDA_ERROR_{name}"
    assert_program_noticed_nothing(console)


def test_sync_needs_a_driver_that_can_bound_it(console):
    start(console, "idle", driver_flags=["-DBEFORE_CUDA_12_5"])
    assert reason(console.tensor("print x --sync")).startswith(
        "--sync needs a driver for CUDA 12.5 or later"
    )
    assert console.p("x") == X


def test_no_call_from_inside_the_driver(console):
    text = start(console, "inside", "driver").tensor("print plain --shape 2")
    assert (
        reason(text)
        == "this thread is stopped inside the CUDA driver, where a call could deadlock: step out of it first"
    )


@pytest.mark.except_for("cuda-gdb")  # which makes no calls
def test_a_hung_call_is_the_last(any_debugger):
    with Console(any_debugger, stand_in.program()) as console:
        start(console, "locked")
        for name in ["x", "second"]:
            assert reason(console.p(name)).startswith(
                "a call into the CUDA driver did not return and was abandoned"
            )
        assert_program_noticed_nothing(console)


def test_core_file(debugger, tmp_path):
    core = cores.dump(stand_in.program(), tmp_path, *stand_in.arguments("abort"))
    with Console(debugger, stand_in.program()) as console:
        console.open_core(core).select_frame("main")
        assert (
            console.p("x")
            == "float32[2, 3] cuda:0\n<no values: a core file does not hold GPU memory>"
        )
        assert (
            reason(console.tensor("print plain --shape 2"))
            == "a core file does not hold GPU memory"
        )
        assert reason(console.tensor("print plain --shape 2 --device cpu")).endswith(
            "is not in the core file"
        )
    core.unlink()


def test_thrust(debugger):
    headers = (
        packages.pypi("nvidia-cuda-cccl==13.0.85", "nvidia-cuda-crt==13.0.88")
        / "nvidia/cu13/include"
    )
    flags = [
        f"-isystem{headers}/cccl",
        f"-isystem{headers}",
        *stand_in.CUDA_HEADERS,
        "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP",
    ]
    with Console(debugger, programs.build("thrust_host.cpp", *flags)) as console:
        assert console.run_to("main").p("vector") == "int32[3] cpu\n[7, 7, 7]"
        assert console.tensor("print pointer --shape 2") == "int32[2] cpu\n[7, 7]"
        assert console.p("places") == "int32[2, 2] cpu\n[[1, 2],\n [1, 2]]"
        assert console.tensor("print places.y") == "int32[2] cpu\n[2, 2]"
        assert console.p("on_host") == "float64[4] cpu\n[7.0000, 7.0000, 7.0000, 0.5000]"


def test_the_agent_refers_to_nothing_outside_itself():
    agent = next((debuggers.BUILD / "plugin").rglob("cuda_agent.cpp.o"))
    sections = packages.run("readelf", "-SW", agent)
    assert " tensorpeek_agent " in sections and ".relatensorpeek_agent" not in sections
