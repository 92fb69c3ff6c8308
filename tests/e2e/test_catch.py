"""`tensor catch` on libtorch, in Python and in C++."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import cores, debuggers, libtorch, models, packages, programs
from harness.console import Console
from harness.panes import Dap, Mi

CASES = programs.SOURCES / "catch_cases.py"
REPORT = re.compile(r"^(\w+::\w+ .*)\n(?:.*\n)?at (\S+):(\d+) in ", re.M)


@pytest.fixture(params=["newest", "oldest"])
def python(request):
    if request.param == "newest":
        return Path(sys.executable)
    packages.apt("python3-torch", version="1.13")
    return Path("/usr/bin/python3")


def has_exited(output):
    return bool(re.search(r"Inferior .* exited|Process \d+ exited", output))


def outputs_until_exit(console, first_command):
    outputs = [console(first_command)]
    while not has_exited(outputs[-1]):
        assert len(outputs) < 80, outputs[-1]
        outputs.append(console("continue"))
    return outputs


def reports_in(outputs):
    return [(text, file, int(line)) for text, file, line in REPORT.findall("\n".join(outputs))]


def assert_stops_at_marks(outputs, *kinds):
    marked = {
        number: mark[1]
        for number, line in enumerate(CASES.read_text().splitlines(), 1)
        if (mark := re.search(rf"# (?:{'|'.join(kinds)}): (.*)", line))
    }
    reports = reports_in(outputs)
    assert len(reports) == len(outputs) - 1, outputs
    found = [(file, line, text[: len(marked.get(line, text))]) for text, file, line in reports]
    assert sorted(found) == [(CASES.name, line, text) for line, text in marked.items()]


def test_it_stops_at_each_operator_that_makes_a_nan_or_throws(debugger, python):
    cases = (
        "healthy removed removed_in_parts deliberate profiled nan beside_others beside_known "
        "partly_removed never_removed error hidden last_of_all"
    )
    with Console(debugger, programs.Program(python, CASES)) as console:
        assert console.tensor("catch NaN error").endswith("makes a nan, or throws")
        outputs = outputs_until_exit(console, f"run {CASES} {cases}")
    assert_stops_at_marks(outputs, "nan", "error")
    assert "tensorpeek cannot check aten::to_mkldnn" in outputs[-2]
    assert re.findall(r"the program has gone on to (.*), so", "".join(outputs)) == [
        "aten::to", "aten::argmin", "aten::item", "aten::clone",
        "aten::sum", "aten::argmax", "aten::mean", "aten::add", "its exit",
    ]  # fmt: skip
    assert re.search(r"@in0 +float32\[2\] +min 0.5 +max 0.5 +inf 1", outputs[-2])
    assert re.search(r"has checked \d+ operators, and could not check 2\n", outputs[-1])
    assert re.search(
        r"aten::sqrt_ made 600000.*\n.*\n@in0 .* overwritten in place", "".join(outputs)
    )
    assert re.search(r"aten::view has thrown.*\n.*\n@in0 +float32\[2\] +min 2", "".join(outputs))


def test_names_are_those_of_the_line_which_can_be_ignored(debugger):
    packages.apt("python3-torch", version="1.13")
    with Console(debugger, programs.Program(Path("/usr/bin/python3"), CASES)) as console:
        console.tensor("catch nan")
        assert "in forward: return self.norm(" in console(f"run {CASES} names")
        assert console.tensor("print self.weight").endswith("[7., 7.]")
        assert console.tensor("print input").endswith("[3., 3.]")
        assert "is both a global and a caller's variable" in console.tensor("print SCALE")
        assert console.tensor("catch ignore").startswith("No longer stops at aten::layer_norm at")
        assert has_exited(console("continue"))


def test_masks_are_not_caught_and_no_bit_changes(python, tmp_path):
    with Console(debuggers.find("gdb"), programs.Program(python, CASES)) as console:
        console.tensor("catch nonfinite")
        console.tensor(f"trace start {tmp_path}/trace.jsonl")
        outputs = outputs_until_exit(
            console, f"run {CASES} healthy removed nonfinite > {tmp_path}/out"
        )
    assert_stops_at_marks(outputs, "nonfinite")
    plain = subprocess.run([python, CASES, "healthy"], capture_output=True, text=True, check=True)
    assert (tmp_path / "out").read_text() == plain.stdout != ""


def test_compiled_graphs_are_counted(tmp_path):
    with Console(debuggers.find("gdb"), programs.Program(Path(sys.executable), CASES)) as console:
        console(f"set environment TORCHINDUCTOR_CACHE_DIR={tmp_path}")
        console("set environment TORCHINDUCTOR_COMPILE_THREADS=1")
        console.tensor("catch nan")
        first = console(f"run {CASES} compiled", timeout=900)
        assert "the fused kernels of a compiled graph are not operators" in first
        # Compiling has also run operators, on fake tensors.
        before = json.loads(console.tensor("catch --json"))["unchecked"]
        outputs = outputs_until_exit(console, "continue")
    assert_stops_at_marks(outputs, "compiled")
    assert "cannot check" not in outputs[0]
    assert f"and could not check {before + 3}\n" in outputs[1]


@pytest.mark.parametrize("model", ["distilgpt2", "resnet"])
def test_planted_faults_are_found_where_a_dispatch_mode_finds_them(model, python, tmp_path):
    script = programs.SOURCES / "catch_models.py"
    with Console(debuggers.find("lldb"), programs.Program(python, script)) as console:
        packages_path = models.transformers(for_old_torch=python != Path(sys.executable))
        console(f"settings set target.env-vars PYTHONPATH={packages_path}")
        assert "SIGTRAP" in console(f"run {script} {model} {tmp_path}/truth.json", timeout=600)
        console.tensor("catch nonfinite")
        for seed, truth in enumerate(json.loads((tmp_path / "truth.json").read_text())):
            console("continue")
            stop = json.loads(console.tensor("catch --json"))["stop"]
            # A dispatch mode sees what a composite operator is made of.
            names = [stop["operator"], stop.get("inner", "")]
            assert stem(truth["name"]) in map(stem, names), (truth, stop)
            assert stop["event"] == ("arrived" if seed % 2 else "made")
            assert stop["function"] == "forward" and "/transformers/" in stop["file"]
            assert console.tensor("print @out0.numel()").split()[-1] == str(truth["count"])
        assert has_exited(console("continue"))


def stem(name):
    return re.sub(r"^aten::_?(native_)?", "", name).replace("conv2d", "convolution")


def program(*flags, build="debian"):
    return libtorch.build("catch.cpp", *flags, libtorch=build)


def test_the_stop_in_cpp(any_debugger):
    with Console(any_debugger, program()) as console:
        assert console.tensor("catch nan") == "Stops at the first operator that makes a nan"
        assert "has not stopped here" in console.tensor("print @in0")
        assert (
            "aten::sqrt made 2 nan in 6 elements, the first at [0, 0]\n"
            f"at {console.program.location('root')} in Format::root_of: at::Tensor root = at::sqrt(x - 2);"
            "  // break: root\n"
            "@in0   float32[2, 3]  min -2  max 3\n"
            "@out0  float32[2, 3]  min 0   max 1.7320508  nan 2\n"
        ) in console("run") + "\n"
        assert "mismatched: 0 of 6" in console.tensor("diff @in0, x - 2")
        assert "mismatched: 0 of 6" in console.tensor("diff @out0, sqrt(@in0) --equal-nan")
        assert "has 1 input tensor" in console.tensor("print @in1")
        console.tensor("snapshot @in0 kept")
        console.either("breakpoint delete -f", "delete")
        assert "aten::acos made 4 nan" in console("continue")
        assert "mismatched: 0 of 6" in console.tensor("diff @in0, @kept + 2")
        assert "SqrtBackward0" in console("continue")
        assert console.tensor("catch off") == "Stops at no operator"
        if any_debugger.is_lldb:
            assert "No stop hooks" in console("target stop-hook list")
        assert has_exited(console("continue"))
        assert has_exited(console("run"))

        console.tensor("catch nan")
        for _ in range(2):
            assert len(reports_in(outputs_until_exit(console, "run"))) == 4


BUILDS = [pytest.param(name, marks=[] if name == "pypi-newest" else pytest.mark.matrix)
          for name in libtorch.BUILDS]  # fmt: skip


@pytest.mark.parametrize("build", BUILDS)
def test_optimised_code_has_its_lines(debugger, build):
    with Console(debugger, program("-O2", build=build)) as console:
        console.tensor("catch nan")
        lines = [line for _, _, line in reports_in(outputs_until_exit(console, "run"))]
        assert lines == list(map(console.program.line, ["root", "thread", "backward", "root"]))


def test_a_program_without_debug_information_has_its_function(debugger, tmp_path):
    packages.run("strip", "--strip-debug", program().path, "-o", tmp_path / "catch")
    with Console(debugger, programs.Program(tmp_path / "catch", None)) as console:
        console.tensor("catch nan")
        assert "the first at [0, 0]\nin Format::root_of\n@in0 " in console("run")


def test_an_exception_that_nothing_catches(debugger):
    with Console(debugger, program()) as console:
        console.tensor("catch error")
        output = console("run throw")
        assert "aten::matmul has thrown an exception: mat1 and mat2 shapes cannot be" in output
        assert console.program.location("throw") in output and "@in1  float32[2, 3]" in output
        assert "SIGABRT" in console("continue")


def test_it_starts_and_stops_in_the_middle_of_a_run(debugger):
    with Console(debugger, program()) as console:
        console.run_to("backward").tensor("catch nan")
        assert "SqrtBackward0" in console("continue")
        console.tensor("catch off")
        console.continue_to("last").tensor("catch nan")
        assert "aten::sqrt made" in console("next")


@pytest.mark.parametrize("name, protocol", [("lldb", Dap), ("gdb-18.1", Dap), ("gdb", Mi)])
def test_in_an_ide(name, protocol):
    with protocol(debuggers.find(name), program(), "backward") as ide:
        ide.command("tensor catch nan")
        ide.resume()
        assert "aten::div in SqrtBackward0 made 2 nan" in ide.command("tensor catch")
        assert "[nan, nan]" in ide.command("tensor print @out0")


def test_threads_that_start_together(debugger):
    with Console(debugger, program()) as console:
        console.run_to("crowd", "crowd").tensor("catch nan")
        outputs = outputs_until_exit(console, "continue")
        assert len(reports_in(outputs)) == len(outputs) - 1 == 1
        assert "checked 801 operators" in outputs[-1]


def test_it_is_inert_after_a_detach(debugger, tmp_path):
    def one_round():
        process.stdin.write(b".")
        process.stdin.flush()

    trace = tmp_path / "trace.jsonl"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program().path, "wait"], **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        for _ in range(2):
            with Console(debugger) as console:
                console(f"attach {process.pid}")
                console.tensor("catch nan")
                console.tensor(f"trace start {trace} --force")
                one_round()
                assert "aten::sqrt made 2 nan" in console("continue")
                console("detach")
            assert process.stdout.read(1) == b"."
            time.sleep(0.2)  # The agent looks for the debugger ten times a second.
            written = trace.read_text()
            one_round()
            assert process.stdout.read(1) == b"."
            assert trace.read_text() == written and "aten::sqrt" in written
    assert process.returncode == 0


def test_a_detach_while_the_agent_is_being_loaded(debugger):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program().path, "wait"], **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        with Console(debugger) as console:
            console(f"attach {process.pid}")
            console.tensor("catch nan")
            console("b _dl_catch_exception")
            process.stdin.write(b".")
            process.stdin.flush()
            console("continue")
            assert "dlopen" in console("bt")
            console("detach")
        assert process.stdout.read(1) == b"."
    assert process.returncode == 0


def test_a_detach_from_a_launched_program_while_the_agent_is_being_loaded(tmp_path):
    """GDB has then read the dynamic loader's symbols first, and some have the C library's names."""
    script, done = tmp_path / "detached.py", tmp_path / "done"
    script.write_text(
        "import signal, torch\nsignal.raise_signal(signal.SIGTRAP)\n"
        f"torch.ones(2)\nopen({str(done)!r}, 'w').close()\n"
    )
    with Console(debuggers.find("gdb"), programs.Program(Path(sys.executable), script)) as console:
        assert "SIGTRAP" in console(f"run {script}")
        console.tensor("catch nan")
        console("break dlopen")
        assert "dlopen" in console("continue")
        console("detach")
        deadline = time.monotonic() + 30
        while not done.exists():
            assert time.monotonic() < deadline, "the program has not gone on"
            time.sleep(0.1)


def test_a_trace_is_counted_after_an_exit_with_no_handlers(debugger, tmp_path):
    script = tmp_path / "abrupt.py"
    script.write_text("import os, torch\ntorch.ones(3)[1:].exp()\nos._exit(0)\n")
    trace = tmp_path / "trace.jsonl"
    packages.apt("python3-torch", version="1.13")
    with Console(debugger, programs.Program(Path("/usr/bin/python3"), script)) as console:
        console.tensor(f"trace start {trace}")
        assert has_exited(console(f"run {script}"))
        lines = [json.loads(line) for line in trace.read_text().splitlines()[1:]]
        assert [line["op"] for line in lines[-3:]] == ["aten::ones", "aten::slice", "aten::exp"]
        count = sum("view" not in line for line in lines)
        assert console.tensor("trace stop").endswith(f" has {count} operators")


def test_a_trace_is_whole_after_a_crash_and_is_of_one_run(debugger, tmp_path):
    trace = tmp_path / "a trace.jsonl"
    with Console(debugger, program()) as console:
        console.tensor(f'trace start "{trace}"')
        assert "exists" in console.tensor(f'trace start "{trace}"')
        assert "SIGABRT" in console("run throw")
        written = trace.read_text()
        assert [json.loads(line).get("op") for line in written.splitlines()] == [
            None,
            "aten::arange",
        ]
        assert "is of an earlier run" in console("run")
        assert trace.read_text() == written
        assert "no trace" in console.tensor("trace stop")


def test_a_core_file_is_refused(debugger, tmp_path):
    core = cores.dump(program(), tmp_path, "throw")
    with Console(debugger, program()) as console:
        assert "needs a running program" in console.open_core(core).tensor("catch nan")
        assert "expected any of nan" in console.tensor("catch nans")
