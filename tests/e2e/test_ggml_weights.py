"""ggml's IQ, TQ and FP4 types and its repacked weights, against its own `to_float`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from harness import debuggers, element_oracle, files, ggml, packages, programs
from harness.console import Console
from harness.debuggers import Debugger
from harness.programs import CLANG, GCC
from harness.text import assert_same_values

WHOLE = "--precision full --threshold unlimited"
WITH_CODEBOOKS = 7


def build(compiler: str = GCC) -> programs.Program:
    prefix = ggml.installed()
    flags = [*packages.prefix_flags(prefix), f"-Wl,-rpath-link,{prefix}/lib"]
    # A RUNPATH, unlike an RPATH, gives way to LD_LIBRARY_PATH.
    flags += ["-Wl,--enable-new-dtags", "-lggml-base", "-lggml-cpu"]
    return programs.build("ggml_weights.cpp", *flags, compiler=compiler)


@pytest.fixture(scope="module", params=element_oracle.builds([(GCC,)], [(CLANG,)]))
def console(debugger: Debugger, request: pytest.FixtureRequest) -> Iterator[Console]:
    with element_oracle.stopped(debugger, build(request.param[0])) as console:
        yield console


def test_values_and_shapes(console: Console) -> None:
    element_oracle.assert_agrees(console, 32)


@pytest.mark.parametrize("view", ["", ".T", "[1, 3::7, ::-5]"])
def test_a_large_repacked_weight(console: Console, view: str) -> None:
    plain = f"large_values.reshape(2, 200, 1280){view}"
    reply = console.tensor(f"diff large{view}, {plain} --equal-nan --rtol 0 --atol 0")
    assert "mismatched: 0 of " in reply, reply


def test_a_repacked_weight_is_only_read(console: Console) -> None:
    assert console.p("weight").startswith("q4_0[16, 96] cpu repacked\n")
    assert "address" not in console.tensor("info weight")
    assert "mismatched: 0 of 480" in console.tensor("diff rows weight[6:11] --equal-nan")
    assert "are computed" in console.tensor("write weight 0")
    assert "with a multiple of 8 rows, found byte 0 of [12, 96]>" in console.p("too_short")


def test_the_codebooks_of_a_stripped_library(debugger: Debugger, tmp_path: Path) -> None:
    library = tmp_path / "libggml-base.so.0"
    shutil.copy(ggml.installed() / "lib" / library.name, library)
    packages.run("strip", library)
    search = f"{tmp_path}:{ggml.installed()}/lib"
    with element_oracle.stopped(debugger, build(), LD_LIBRARY_PATH=search) as console:
        assert str(library) in console.either("image list", "info sharedlibrary")
        del console.records[WITH_CODEBOOKS:]
        element_oracle.assert_agrees(console, WITH_CODEBOOKS)


def test_a_core_file(console: Console, tmp_path: Path) -> None:
    core = tmp_path / "core"
    with Console(debuggers.find("gdb"), console.program, plugin=False) as gdb:
        gdb.run_to("main", ORACLE=tmp_path / "oracle")(f"gcore {core}")
    with Console(console.debugger, console.program) as post_mortem:
        post_mortem.open_core(core)
        post_mortem.select_frame("main")
        for name in ["stored[0]", "stored[5]", "repacked[11]"]:
            assert post_mortem.tensor(f"print {name}") == console.tensor(f"print {name}")
    core.unlink()


def write_random(path: Path, type_name: str) -> np.ndarray:
    gguf = files.library("gguf")
    block_type = gguf.GGMLQuantizationType[type_name]
    size = gguf.GGML_QUANT_SIZES[block_type][1]
    blocks = np.random.default_rng(0).integers(0, 256, (2, size), "u1")
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tensor("w", blocks, raw_dtype=block_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return gguf.dequantize(blocks, block_type)


def test_a_file_takes_its_codebook_from_the_program(debugger: Debugger, tmp_path: Path) -> None:
    expected = write_random(tmp_path / "a.gguf", "IQ3_S")
    command = f'print {tmp_path}/a.gguf["w"] {WHOLE}'
    with Console(debugger, build()) as console:
        assert "\n<no values: iq3_s needs ggml's codebook iq3s_grid" in console.tensor(command)
        console.run_to("main", ORACLE=tmp_path / "oracle")
        assert_same_values(console.tensor(command), expected.ravel().tolist())


@pytest.mark.x86
def test_what_llama_cpp_repacks_by_default(debugger: Debugger, tmp_path: Path) -> None:
    avx2 = programs.build("ggml_claims_avx2.cpp", "-shared", "-fPIC").path
    model = ggml.write_llama(tmp_path / "a.gguf", ggml.llama_weights(), "Q4_0")
    with Console(debugger, ggml.llama_decode()) as console:
        console.run_to("step", str(model), f"{tmp_path}/output", LD_PRELOAD=avx2)
        console.break_on_entry("ggml_backend_sched_graph_compute_async")
        console("continue")
        weight = '$rsi["blk.0.ffn_up.weight"]'
        info = console.tensor(f"info {weight} --as ggml_cgraph")
        assert info.startswith("q4_0[192, 64] cpu\n") and "\nrepacked: yes" in info
        assert console.tensor(
            f'diff {weight}, {model}["blk.0.ffn_up.weight"] --as ggml_cgraph --rtol 0 --atol 0'
        ).startswith("mismatched: 0 of 12288\n")
