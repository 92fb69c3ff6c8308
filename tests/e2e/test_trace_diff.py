"""`tensor trace diff`, on runs that `tensor trace start` has recorded."""

import json
import random

import pytest
from harness import debuggers, ggml, models, traces
from harness.arena import QuietConsole

# The port's mistakes, and the operator of the model that each gets wrong.
MISTAKES = {
    "variance": "aten::layer_norm",
    "transpose": "aten::linear",
    "scale": "aten::scaled_dot_product_attention",
    "bias": "aten::linear",
}
# Each is a dtype, a kind of fault, and which of distilgpt2's 24 projections has it.
FAULTS = [
    (dtype, fault, random.Random(f"{dtype} {fault} {seed}").randrange(24), seed)
    for dtype, fault, seed in [
        *(("float32", fault, seed) for fault in ("changed", "transposed") for seed in range(3)),
        ("bfloat16", "transposed", 0),
    ]
]


# Each is the last line of two runs, and the verdict on them.
ENDINGS = [
    ("h", "h.t().contiguous()", "incomplete"),
    ("h", "h.t()", "incomplete"),
    ("h", "h.t_()", "incomplete"),
    ("h", "h.int()", "incomplete"),
    ("h[0]", "h[1]", "incomplete"),
    ("h[:4].clone()", "h[4:].clone()", "differ"),
    ("o[0] = h", "o[1] = h", "incomplete"),
    ("e[0] = h; e[1] = x", "e[1] = h; e[0] = x", "incomplete"),
    ("o[0] = h; o[1] * 2; x * 2", "o[1] = h; o[0] * 2; x * 2", "incomplete"),
    ("o[0] = h; o.sum()", "o[1] = h; o.sum()", "incomplete"),
    ("torch.ones_like(h)", "torch.ones_like(h.t().contiguous())", "incomplete"),
    ("o[0].copy_(h)", "o[0].t().copy_(h)", "incomplete"),
    ("h.exp(); x * 2", "h.sin().cos(); x * 2", "incomplete"),
    ("h.masked_fill(above, -1e9) + x", "h.masked_fill(above, -1e9) + y", "differ"),
    ("h.masked_fill(above, 1e4) * 2", "h.masked_fill(above, 1e4) + 1e4 * above", "differ"),
    ("x.bfloat16(); h * 2", "x.bfloat16(); h * 2.02", "differ"),
    ("h.relu().isnan().any()", "h.sigmoid().isnan().any()", "incomplete"),
    ("h.isnan().any()", "(h * 100).isnan().any()", "incomplete"),
    ("h.isnan().any()", "h.t().isnan().any()", "incomplete"),
    ("h.softmax(-1).argmax(-1)", "h.log_softmax(-1).argmax(-1)", "incomplete"),
    ("h.relu().zero_()", "h.sigmoid().zero_()", "incomplete"),
    ("above.type_as(h.relu()) + 1", "above.type_as(h.sigmoid()) + 1", "incomplete"),
    ("h.expand(2000, 8, 8)", "h.expand(3000, 8, 8)", "incomplete"),
    ("h.relu().expand(2000, 8, 8); x * 2", "h.sin().cos().expand(2000, 8, 8); x * 2", "incomplete"),
    ("torch.fft.fft(h)", "torch.fft.fft(h).conj()", "incomplete"),
    ("torch.gt(x[0, 0], 9); x * 2", "torch.lt(x[0, 0], 9); x * 2", "incomplete"),
    ("h.max(1)[0] * 2", "h.flip(1).max(1)[0] * 2", "differ"),
    ("x * 2", "torch.lt(x[0, 0], 9); x * 2", "agree"),
    ("h.argmax(-1)", "h.clone().argmax(-1)", "agree"),
    ("h", "h.t().contiguous().t().reshape(64).double()", "agree"),
    ("torch.ones(3); x * 2", "torch.arange(3); x * 2", "incomplete"),
    ("x * 2", "torch.arange(3); x * 2", "agree"),
    ("h.t()", "h.t().contiguous()", "agree"),
    ("o[1] = h", "o[1].add_(h)", "agree"),
    ("h[1:3].t() * 2", "h.t()[:, 1:3] * 2", "agree"),
    ("h.amax(0)", "h.max(0)", "agree"),
    ("h.masked_fill(above, -1e9) + x", "h.masked_fill(above, -1e9).add_(x)", "agree"),
    ("h.exp()", "h.bfloat16().float().exp()", "agree"),
]
UNREADABLE_ENDING = "torch.ones(3, device='meta') + 1; x * 2"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("traces")


@pytest.fixture(scope="module")
def gpt2(folder):
    passes = {
        "float32": "float32,sdpa,none,0,0",
        "again": "float32,sdpa,none,0,0",
        "eager": "float32,eager,none,0,0",
        **{fault: "{},sdpa,{},{},{}".format(*fault) for fault in FAULTS},
        "bfloat16": "bfloat16,sdpa,none,0,0",
    }
    files = {name: folder / f"gpt2-{i}.jsonl" for i, name in enumerate(passes)}
    traces.record_python(
        debuggers.find("gdb"), "traced_gpt2.py", passes.values(), files.values(),
        PYTHONPATH=models.transformers(),
    )  # fmt: skip
    return files


@pytest.fixture(scope="module")
def model(folder):
    files = {name: folder / f"model-{name}.jsonl" for name in ("forward", "backward")}
    traces.record_python(debuggers.find("gdb"), "traced_model.py", [], files.values())
    return files


@pytest.fixture(scope="module")
def endings(folder):
    lines = sorted({UNREADABLE_ENDING, *(line for ending in ENDINGS for line in ending[:2])})
    (folder / "endings").write_text("\n".join(lines))
    files = {line: folder / f"ending-{i}.jsonl" for i, line in enumerate(lines)}
    traces.record_python(
        debuggers.find("gdb"), "traced_endings.py", [folder / "endings"], files.values()
    )
    return files


@pytest.fixture(scope="module")
def llama(folder):
    """Traces of llama.cpp. One model has a weight transposed."""
    weights = ggml.llama_weights()
    name = "blk.1.attn_output.weight"
    sound = ggml.write_llama(folder / "sound.gguf", weights)
    runs = {
        "sound": f"{sound} {folder}/out",
        "one thread": f"{sound} {folder}/out threads=1",
        "not flash": f"{sound} {folder}/out flash=0",
        "longer": f"{sound} {folder}/out steps=4",
        "quantised": f"{ggml.write_llama(folder / 'q8.gguf', weights, True)} {folder}/out",
    }
    faulty = ggml.write_llama(folder / "faulty.gguf", weights | {name: weights[name].T.copy()})
    runs["faulty"] = f"{faulty} {folder}/out"
    files = {name: folder / f"llama-{i}.jsonl" for i, name in enumerate(runs)}
    with QuietConsole(debuggers.find("gdb"), ggml.llama_decode()) as console:
        for name, arguments in runs.items():
            console.tensor(f"trace start {files[name]}")
            assert "exited normally" in console(f"run {arguments}")
            console.tensor("trace stop")
    return files


def record_port(folder, debugger, build, passes):
    files = {name: folder / f"{build}-{name}.jsonl" for name in passes}
    traces.record(debuggers.find(debugger), traces.port(build), passes, files.values())
    return files


@pytest.fixture(scope="module")
def port(folder):
    passes = ["none", *MISTAKES, "threads-none", "backward"]
    return record_port(folder, "lldb", "pypi-newest", passes)


@pytest.fixture(scope="module")
def old_port(folder):
    passes = ["scale", "threads-none", "threads-bias", "backward"]
    return record_port(folder, "gdb", "debian", passes)


@pytest.fixture(scope="module")
def console(debugger):
    with QuietConsole(debugger) as console:
        yield console


@pytest.fixture
def diff(console):
    return lambda *words: json.loads(
        console.tensor(f"trace diff {' '.join(map(str, words))} --json")
    )


def operators(path):
    """By their line numbers, and without the views."""
    lines = enumerate(map(json.loads, path.read_text().splitlines()[1:]), 2)
    return {number: line for number, line in lines if "view" not in line}


@pytest.mark.parametrize(("first", "second", "verdict"), ENDINGS)
def test_runs_that_end_differently(diff, endings, first, second, verdict):
    assert diff(endings[first], endings[second])["verdict"] == verdict
    assert diff(endings[second], endings[first])["verdict"] == verdict
    assert diff(endings[second], endings[second])["verdict"] == "agree"


def test_a_result_without_figures_is_not_said_to_be_unequal(diff, endings):
    report = diff(endings[UNREADABLE_ENDING], endings[UNREADABLE_ENDING])
    assert report["verdict"] == "incomplete"
    assert report["reason"].endswith("has no figures to compare")


def test_llama_cpp_agrees_with_itself(diff, llama):
    count = len(operators(llama["sound"]))
    report = diff(llama["sound"], llama["one thread"])
    assert (report["verdict"], report["matched"]) == ("agree", [count, count])
    report = diff(llama["sound"], llama["quantised"])
    assert (report["verdict"], report["tolerance"]) == ("agree", 0.1)
    assert diff(llama["sound"], llama["not flash"])["verdict"] == "incomplete"
    assert "the first run ends early" in diff(llama["sound"], llama["longer"])["reason"]


@pytest.mark.parametrize("reference", ["sound", "not flash", "quantised"])
def test_a_fault_in_llama_cpp_is_named(diff, llama, reference):
    report = diff(llama[reference], llama["faulty"])
    assert report["verdict"] == "differ"
    assert (report["second"]["op"], report["second"]["node"]) == ("MUL_MAT", "attn_out-1")


def test_a_model_agrees_with_itself(diff, gpt2):
    count = len(operators(gpt2["float32"]))
    report = diff(gpt2["float32"], gpt2["again"], "--rtol 0")
    assert (report["verdict"], report["matched"]) == ("agree", [count, count])
    assert count > 100


def test_bfloat16_is_within_its_own_tolerance_only(diff, gpt2):
    report = diff(gpt2["float32"], gpt2["bfloat16"])
    assert (report["verdict"], report["tolerance"]) == ("agree", 0.1)
    assert 0.003 < report["largest error"]["error"] < 0.05
    strict = diff(gpt2["float32"], gpt2["bfloat16"], "--rtol 1e-4")
    assert (strict["verdict"], strict["first"]["op"]) == ("differ", "aten::embedding")


def test_two_kinds_of_attention_agree(diff, gpt2):
    report = diff(gpt2["float32"], gpt2["eager"])
    assert report["verdict"] == "agree"
    assert report["unmatched"][1] > 20


@pytest.mark.parametrize("reference", ["float32", "eager"])
@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_planted_fault_is_named(diff, gpt2, reference, fault):
    report = diff(gpt2[reference], gpt2[fault])
    assert report["verdict"] == "differ"
    for side, name in (("first", reference), ("second", fault)):
        projections = [
            n for n, line in operators(gpt2[name]).items() if line["op"] == "aten::addmm"
        ]
        assert len(projections) == 24
        assert report[side]["number"] == projections[fault[2]]
        assert report[side]["source"]["file"].endswith("transformers/pytorch_utils.py")
    assert report["second"]["output"]["dtype"] == fault[0]
    before, parting = report["growth"][:2]
    assert before["error"] <= report["tolerance"] < parting["error"]


def test_a_right_port_agrees(diff, model, port):
    report = diff(model["forward"], port["none"])
    assert (report["verdict"], report["unmatched"][0]) == ("agree", 0)
    assert diff(model["backward"], port["backward"])["verdict"] == "agree"


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_a_port_is_named(diff, model, port, mistake):
    report = diff(model["forward"], port[mistake])
    assert (report["verdict"], report["first"]["op"]) == ("differ", MISTAKES[mistake])
    assert report["first"]["source"]["file"].endswith("traced_model.py")
    assert report["second"]["source"]["line"] == traces.port().line(mistake)


def test_the_oldest_libtorch_against_the_newest(diff, port, old_port):
    report = diff(old_port["backward"], port["backward"])
    assert report["verdict"] == "agree"
    assert min(report["matched"]) > 60
    report = diff(old_port["scale"], port["none"])
    assert report["first"]["op"] == report["second"]["op"] == "aten::div"
    assert report["error"] == pytest.approx(0.75, rel=0.5)


def test_threads_are_compared_one_by_one(diff, port, old_port):
    assert len({line["thread"] for line in operators(port["threads-none"]).values()}) == 2
    report = diff(port["threads-none"], old_port["threads-none"])
    assert (report["verdict"], report["unmatched"]) == ("agree", [0, 0])
    report = diff(port["threads-none"], old_port["threads-bias"])
    assert report["second"]["source"]["line"] == traces.port().line("bias")


def test_a_run_that_crashed_does_not_agree(console, diff, port, tmp_path):
    cut = tmp_path / "cut.jsonl"
    lines = port["none"].read_text().splitlines(keepends=True)
    cut.write_text("".join(lines[:10]) + lines[10][:50])
    report = diff(port["none"], cut)
    count = sum(number <= 10 for number in operators(port["none"]))
    assert (report["verdict"], report["matched"]) == ("incomplete", [count, count])
    text = console.tensor(f"trace diff {port['none']} {cut}")
    assert text.startswith("verdict: incomplete (the second run ends early")
    assert "cut line in second: 11, which is ignored" in text


def test_errors_say_what_to_do(console, tmp_path):
    path = tmp_path / "a.jsonl"
    assert "No such file" in console.tensor(f"trace diff {path} {path}")
    path.write_text("hello\n")
    assert "record one with tensor trace start" in console.tensor(f"trace diff {path} {path}")
    assert "--rtol takes a number" in console.tensor(f"trace diff {path} {path} --rtol x")
    with path.open("w") as file:
        file.write('{"format":"tensorpeek trace","version":1}\n')
        file.truncate(5 << 30)  # The file is sparse, and takes no room.
    assert "expected at most 4.0 GiB, found 5.0 GiB" in console.tensor(f"trace diff {path} {path}")
    path.unlink()
