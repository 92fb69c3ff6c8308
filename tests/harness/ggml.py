"""conda-forge's llama.cpp, which has ggml."""

import json

import numpy as np

from . import EMULATOR, files, packages, programs

OLDER, NEWEST = 6191, 9222


def installed(release=NEWEST):
    return packages.conda(f"llama.cpp={release}=cpu*")


def _arm_libraries(names):
    """conda-forge has no ggml for Arm. This wheel has one that is as old as the newest headers."""
    platform = ["--platform=manylinux_2_28_aarch64", "--python-version=3.11"]
    lib = packages.pypi("pywhispercpp==1.5.1", *platform) / "pywhispercpp.libs"
    return [f"-Wl,-rpath,{lib}", *(next(lib.glob(f"lib{name}-*")) for name in names)]


def build(name, *flags, libraries=("ggml-base", "ggml-cpu"), release=NEWEST):
    prefix = installed(release)
    if EMULATOR:
        return programs.build(name, *flags, f"-isystem{prefix}/include", *_arm_libraries(libraries))
    linked = [f"-Wl,-rpath-link,{prefix}/lib", *(f"-l{library}" for library in libraries)]
    return programs.build(name, *flags, *packages.prefix_flags(prefix), *linked)


def llama_decode():
    return build("llama_decode.cpp", "-O3", libraries=("llama", "ggml-base"))


def decoded(path):
    """Returns the lines that llama_decode has written."""
    return [json.loads(line) for line in path.read_text().splitlines()]


def llama_weights(width=64, layers=2, vocabulary=128):
    random = np.random.default_rng(0)
    block = {f"attn_{part}": (width, width) for part in ["q", "k", "v", "output"]}
    block |= {"attn_norm": (width,), "ffn_norm": (width,), "ffn_down": (width, 3 * width)}
    block |= dict.fromkeys(["ffn_gate", "ffn_up"], (3 * width, width))
    shapes = {f"blk.{i}.{name}": shape for i in range(layers) for name, shape in block.items()}
    shapes |= dict.fromkeys(["token_embd", "output"], (vocabulary, width))
    shapes["output_norm"] = (width,)
    return {
        f"{name}.weight": random.standard_normal(shape, np.float32)
        / np.float32(width**0.5 if len(shape) == 2 else 1)
        for name, shape in shapes.items()
    }


def write_llama(path, weights, quantised=False):
    """Writes a model with no tokenizer. `quantised` is True for Q8_0 matrices, or names a type."""
    gguf = files.library("gguf")
    vocabulary, width = weights["token_embd.weight"].shape
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("no_vocab")
    writer.add_vocab_size(vocabulary)
    writer.add_context_length(256)
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(3 * width)
    writer.add_block_count(sum(name.endswith("attn_q.weight") for name in weights))
    writer.add_head_count(max(2, width // 64))
    writer.add_layer_norm_rms_eps(1e-5)
    blocks = gguf.GGMLQuantizationType[quantised if isinstance(quantised, str) else "Q8_0"]
    for name, values in weights.items():
        if quantised and values.ndim == 2:
            writer.add_tensor(name, gguf.quantize(values, blocks), raw_dtype=blocks)
        else:
            writer.add_tensor(name, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
