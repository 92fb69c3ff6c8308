"""`tensor catch` and `tensor trace` on ggml, and on llama.cpp against its own eval callback."""

import json
import random
import re
import time

import numpy as np
import pytest
from harness import debuggers, ggml, packages, programs
from harness.console import Console


def has_exited(output):
    return bool(
        re.search(r"Inferior .* exited normally|Process \d+ exited with status = 0", output)
    )


def stop_in(console):
    return json.loads(console.tensor("catch --json"))["stop"]


def headlines_until_exit(console, command):
    """Also returns all that the debugger has said."""
    outputs = [console(command)]
    while not has_exited(outputs[-1]):
        assert len(outputs) < 10, outputs
        outputs.append(console("continue"))
    headlines = re.findall(r"^[A-Z_+]+ in .*", "\n".join(outputs), re.M)
    assert len(headlines) == len(outputs) - 1, outputs
    return headlines, "\n".join(outputs)


@pytest.fixture(params=[ggml.NEWEST, pytest.param(ggml.OLDER, marks=pytest.mark.matrix)])
def faults(debugger, request):
    with Console(debugger, ggml.build("ggml_faults.cpp", release=request.param)) as console:
        yield console


def test_it_stops_at_each_node_that_makes_a_nan(faults):
    faults.tensor("catch nan")
    assert (
        "SQRT in root made 2 nan in 4 elements, the first at [1]\n"
        f"at {faults.program.location('compute')} in "
    ) in faults("run makers")
    assert "mismatched: 0 of 4" in faults.tensor("diff @out0, sqrt(@in0) --equal-nan")
    assert faults.tensor("info @out0").endswith('operator: SQRT\nsrc[0]: float32[4] "x"')
    assert "LOG in in_place made 2 nan in 4 elements, the first at [0]" in faults("continue")
    assert faults.tensor("print @in0").endswith("[-4.,  1., -9.,  4.]")
    assert headlines_until_exit(faults, "continue")[0] == [
        "RMS_NORM+MUL in fused made 4 nan in 4 elements, the first at [0]",
        "ADD in arrived was given 1 nan in 4 elements, the first at [1], in @in1",
    ]


def test_masks_and_unwritten_rows_are_not_caught(faults):
    faults.tensor("catch nonfinite")
    assert headlines_until_exit(faults, "run cache")[0] == [
        "SET_ROWS in stored made 1 inf in 2 elements, the first at [1]"
    ]


def test_each_new_nan_in_a_reused_input_is_reported(faults):
    faults.tensor("catch nan")
    assert headlines_until_exit(faults, "run reused")[0] == [
        f"NEG in of_{name} was given 1 nan in 2 elements, the first at [{index}], in @in0"
        for name, index in [("x", 0), ("x", 0), ("y", 0), ("y", 1), ("y", 1)]
    ]


def test_a_last_view_is_in_the_trace(faults, tmp_path):
    for name in ["plain", "transposed"]:
        faults.tensor(f"trace start {tmp_path}/{name}")
        assert has_exited(faults(f"run {name}"))
        assert faults.tensor("trace stop").endswith("has 1 operator")
    report = faults.tensor(f"trace diff {tmp_path}/plain {tmp_path}/transposed")
    assert "without an equal in second: 1 operator, from #3 TRANSPOSE" in report


def test_a_graph_that_was_planned_earlier(faults):
    faults.run_to("planned", "planned").either("breakpoint delete -f", "delete")
    assert faults.tensor("catch nan").endswith("the rest of that graph is missed")
    headlines, output = headlines_until_exit(faults, "continue")
    assert "cannot see into this graph" in output
    assert len(headlines) == 1


def test_it_is_inert_after_off_and_comes_back(faults):
    faults.tensor("catch nan")
    assert "SQRT in root" in faults("run makers")
    faults.tensor("catch off")
    faults.continue_to("end").either("breakpoint delete -f", "delete")
    faults.tensor("catch nan")
    assert faults.tensor("catch").endswith("It has checked 1 operator")
    assert len(headlines_until_exit(faults, "run makers")[0]) == 4


def test_backends_that_are_plugins_are_checked_or_counted(debugger):
    packages.apt("mesa-vulkan-drivers")
    lib = ggml.installed() / "lib"
    program = ggml.build("ggml_faults.cpp", "-DONLY_BASE", libraries=["ggml-base"])
    with Console(debugger, program) as console:
        console.either(
            "settings set target.env-vars GGML_VK_VISIBLE_DEVICES=0",
            "set environment GGML_VK_VISIBLE_DEVICES=0",
        )
        console.tensor("catch nan")
        headlines, output = headlines_until_exit(
            console,
            f"run plugins {lib}/libggml-vulkan.so ggml_backend_vk_init "
            f"{lib}/libggml-cpu.so ggml_backend_cpu_init",
        )
    assert headlines == ["SQRT in root made 1 nan in 2 elements, the first at [1]"]
    assert "cannot check a node: it runs on Vulkan0" in output
    assert "has checked 2 operators, and could not check 2" in output


def test_a_static_build_is_refused(debugger):
    with Console(debugger, programs.build("ggml_static.cpp")) as console:
        console.tensor("catch nan")
        output = console("run")
        assert "cannot observe ggml's operators" in output and "BUILD_SHARED_LIBS" in output
        assert has_exited(console("continue"))


def decoded(model, *options):
    program, output = ggml.llama_decode(), model.with_suffix(".plain")
    packages.run(program.path, model, output, *options)
    return ggml.decoded(output)


def logits(lines):
    return [line["logits"] for line in lines if "logits" in line]


# A prompt of 32 tokens or more has its products computed by the BLAS backend.
@pytest.mark.parametrize(
    ("name", "quantised", "options"),
    [("gdb", False, ["prompt=40", "flash=0"]), ("lldb", True, ["flash=1"])],
)
def test_a_healthy_model_never_stops_and_no_bit_changes(name, quantised, options, tmp_path):
    model = ggml.write_llama(tmp_path / "model.gguf", ggml.llama_weights(), quantised)
    with Console(debuggers.find(name), ggml.llama_decode()) as console:
        console.tensor("catch nonfinite")
        console.tensor(f"trace start {tmp_path}/trace.jsonl")
        output = console(f"run {model} {tmp_path}/out {' '.join(options)}")
    assert has_exited(output) and "could not check" not in output
    assert logits(ggml.decoded(tmp_path / "out")) == logits(decoded(model, *options)) != []

    trace = [line for line in ggml.decoded(tmp_path / "trace.jsonl")[1:] if "view" not in line]
    assert f"has checked {len(trace)} operators" in output
    nodes = sum(len(line["op"].split("+")) for line in trace)
    assert nodes == decoded(model, "callback=1", *options)[-1]["nodes"]
    assert (trace[-1]["op"], trace[-1]["node"]) == ("MUL_MAT", "result_output")


def plant(weights, seed):
    """An even seed makes a weight overflow, and an odd one puts a NaN or an infinity in it."""
    choose = random.Random(seed).choice
    # The embedding is normalised at once, so it cannot overflow.
    name = choose([name for name in weights if seed % 2 or name != "token_embd.weight"])
    weight = weights[name]
    row = weight if weight.ndim == 1 else weight[choose(range(8))]
    if seed % 2:
        row[choose(range(row.size))] = choose([np.nan, np.inf])
    else:
        row[:] = np.sign(row) * 3e38


@pytest.mark.parametrize(
    "seeds", [range(6), pytest.param(range(6, 40), marks=pytest.mark.matrix)], ids=["few", "many"]
)
def test_planted_faults_are_found_where_the_eval_callback_finds_them(seeds, tmp_path):
    with Console(debuggers.find("gdb"), ggml.llama_decode()) as console:
        console.tensor("catch nonfinite")
        for seed in seeds:
            weights = ggml.llama_weights()
            plant(weights, seed)
            model = ggml.write_llama(tmp_path / f"{seed}.gguf", weights)
            options = [f"flash={seed // 2 % 2}", f"prompt={40 if seed % 3 == 2 else 8}"]
            truth = decoded(model, "callback=1", *options)[0]
            console(f"run {model} {tmp_path}/out {' '.join(options)}")
            stop = stop_in(console)
            assert (stop["operator"].split("+")[-1], stop["node"]) == (truth["op"], truth["name"])
            assert stop["event"] == ("arrived" if seed % 2 else "made"), seed
            result = stop["tensors"][-1]["nonfinite"]
            assert [result.get(key, 0) for key in ["nan", "inf"]] == [truth["nan"], truth["inf"]]


def test_a_nan_is_reported_once_though_it_stays_in_the_cache(debugger, tmp_path):
    weights = ggml.llama_weights()
    weights["token_embd.weight"][5, 0] = np.nan  # Only the prompt has this token.
    model = ggml.write_llama(tmp_path / "model.gguf", weights)
    with Console(debugger, ggml.llama_decode()) as console:
        console.tensor("catch nan")
        (headline,), _ = headlines_until_exit(console, f"run {model} {tmp_path}/out")
    assert re.fullmatch(r"GET_ROWS in \w+ was given 1 nan .* at \[5, 0\], in @in0", headline)


def test_it_can_be_set_when_the_workers_have_started(debugger, tmp_path):
    weights = ggml.llama_weights()
    weights["blk.1.ffn_up.weight"][0, 0] = np.nan
    model = ggml.write_llama(tmp_path / "model.gguf", weights)
    with Console(debugger, ggml.llama_decode()) as console:
        console.run_to("step", model, tmp_path / "out").either("breakpoint delete -f", "delete")
        console.tensor("catch nan")
        assert "MUL_MAT in ffn_up-1 was given 1 nan" in console("continue", timeout=30)


def test_the_program_goes_on_after_a_detach(debugger, tmp_path):
    weights = ggml.llama_weights()
    for layer in range(2):
        weights[f"blk.{layer}.ffn_up.weight"][0, 0] = np.nan
    model, output = ggml.write_llama(tmp_path / "model.gguf", weights), tmp_path / "out"
    with Console(debugger, ggml.llama_decode()) as console:
        console.tensor("catch nan")
        assert "MUL_MAT in ffn_up-0 was given" in console(f"run {model} {output}")
        console("detach")
        deadline = time.monotonic() + 30
        while output.stat().st_size == 0 and time.monotonic() < deadline:
            time.sleep(0.05)
    assert logits(ggml.decoded(output)) == logits(decoded(model))
