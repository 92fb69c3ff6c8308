"""Types each example of the manual into real debuggers, and expects the output that it shows.

An example is a fenced block with a prompt in it. In its output, a line `...` stands for any lines,
`...` within a line for the rest of a number, and an address for any address.
"""

import itertools
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import test_arrays
import test_eigen
import test_ggml
from harness import ROOT, cores, libtorch, models, packages, programs, stand_in, traces
from harness.arena import QuietConsole

# Each scene gives the console that some examples start in. It may fill the current directory.


def demo(debugger):
    np.save("reference.npy", [[0.5, -1.5, np.inf], [4.1, np.nan, 6]])
    return QuietConsole(debugger, libtorch.build("demo.cpp")).run_to("main")


def train(debugger):
    return QuietConsole(debugger, libtorch.build("train.cpp"))


def train_core(debugger):
    core = cores.dump(libtorch.build("train.cpp"), Path.cwd())
    return train(debugger).open_core(core).select_frame("main")


def port(debugger):
    path = f"PYTHONPATH={models.transformers()}"
    packages.run("env", path, sys.executable, programs.SOURCES / "port_reference.py")
    return QuietConsole(debugger, programs.build("port.cpp", "-isystem/usr/include/eigen3"))


def two_traces(debugger):
    traces.record_python(debugger, "traced_model.py", [], ["model.jsonl"])
    traces.record(debugger, traces.port(), ["transpose"], ["port.jsonl"])
    return QuietConsole(debugger)


def python(debugger):
    packages.apt("python3-torch", version="1.13")
    script = programs.SOURCES / "torch_calls.py"
    console = QuietConsole(debugger, programs.Program(Path("/usr/bin/python3"), script))
    assert "SIGTRAP" in console(f"run {script}")
    return console


def zoo(debugger, program):
    return QuietConsole(debugger, program).run_to("main", ORACLE="oracle.jsonl")


def ggml(debugger):
    return zoo(debugger, test_ggml.build())


def eigen(debugger):
    return zoo(debugger, test_eigen.build())


def arrays(debugger):
    return zoo(debugger, test_arrays.build())


def own_types(debugger):
    shutil.copy(ROOT / "docs/own-types.toml", ".")
    return zoo(debugger, programs.build("own_types.cpp"))


def cuda(debugger):
    return QuietConsole(debugger, stand_in.program()).run_to("look", *stand_in.arguments("idle"))


# One for each example of a page. Where a scene repeats, its console goes on.
SCENES = {
    "README.md": [demo],
    "arrays.md": [arrays] * 2,
    "checking-a-port.md": [port] * 4,
    "commands.md": [demo] * 3,
    "cuda.md": [cuda],
    "finding-a-nan.md": [train] * 3,
    "frameworks.md": [python, ggml],
    "libraries.md": [eigen] * 2,
    "own-types.md": [own_types],
    "post-mortem.md": [train_core] * 3,
    "python.md": [python],
    "stopping.md": [train],
    "tracing.md": [two_traces],
}
PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]}
PROMPT = re.compile(r"^ *\((lldb|gdb|cuda-gdb)\) ", re.M)


def examples(page):
    return [block for block in PAGES[page].split("```")[1::2] if PROMPT.search(block)]


def steps(example, debugger):
    """Each command and its output. An example of shared commands alone holds for both debuggers."""
    parts = PROMPT.split(example)[1:]
    prompts, texts = parts[::2], parts[1::2]
    is_shared = all(text.split()[0] in ("tensor", "b", "run") for text in texts)
    return [
        text.splitlines()
        for prompt, text in zip(prompts, texts, strict=True)
        if is_shared or (prompt == "lldb") == debugger.is_lldb
    ]


def pattern_of(line):
    if line == "...":
        return r"(.*\n)*"
    return re.sub(r"0x[0-9a-f]{8,}", r"0x\\w+", re.escape(line)).replace(r"\.\.\.", r"\w*") + r"\n"


def test_each_example_has_a_scene():
    for page, text in PAGES.items():
        assert len(examples(page)) == len(SCENES.get(page, [])), page
        assert not PROMPT.search("\n".join(text.split("```")[::2])), page


@pytest.mark.parametrize("page", SCENES)
def test_examples(debugger, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pairs = zip(SCENES[page], examples(page), strict=True)
    for scene, group in itertools.groupby(pairs, key=lambda pair: pair[0]):
        if typed := [step for _, example in group for step in steps(example, debugger)]:
            with scene(debugger) as console:
                for command, *lines in typed:
                    output = "".join(line + "\n" for line in console(command).splitlines())
                    pattern = "(error: )?" + "".join(map(pattern_of, lines))  # as LLDB begins one
                    assert re.fullmatch(pattern, output), f"{command}\n{output}"
