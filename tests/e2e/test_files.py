"""Files as operands. The real libraries write them, and give the expected values."""

import argparse
import collections
import io
import json
import os
import pickle
import re
import struct
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from harness import libtorch, packages
from harness.arena import Arena
from harness.files import library

RANDOM = np.random.default_rng(2)
MATRIX = RANDOM.normal(size=(3, 4))


@pytest.fixture(scope="module")
def console(debugger, tmp_path_factory):
    with Arena().live(debugger, tmp_path_factory.mktemp("arena")) as console:
        yield console


@pytest.fixture
def torch():
    import torch

    torch.manual_seed(0)
    return torch


def operand(path, *keys):
    return str(path) + "".join(f"[{json.dumps(key, ensure_ascii=False)}]" for key in keys)


def as_saved(value):
    """What `tensor save` should write for the value: NumPy lacks the narrow floats."""
    if not hasattr(value, "detach"):
        array = np.asarray(value)
        return array.astype(array.dtype.newbyteorder("="))
    value = value.detach().resolve_conj().resolve_neg()
    if re.search("bfloat16|float8", str(value.dtype)):
        value = value.float()
    return (value.cfloat() if "complex32" in str(value.dtype) else value).numpy()


def as_read(console, path, *keys):
    out = Path(path).parent / "out.npy"
    reply = console.tensor(f"save {operand(path, *keys)} {out} --force")
    assert reply.startswith("saved"), (keys, reply)
    return np.load(out)


def check(console, expected, path, *keys):
    read = as_read(console, path, *keys)
    np.testing.assert_array_equal(read, as_saved(expected), str(keys), strict=True)


def check_all(console, value, path, *keys):
    """Checks each tensor and number in nested dicts, lists and tuples."""
    if isinstance(value, list | tuple) and {type(item) for item in value} in ({int}, {float}):
        check(console, value, path, *keys)
    elif isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            check_all(console, item, path, *keys, key)
    elif not isinstance(value, str | None):
        check(console, value, path, *keys)


def refusal(console, path, *keys):
    start = time.monotonic()
    reply = console.tensor(f"print {operand(path, *keys)}")
    assert time.monotonic() - start < 10 and reply.isprintable(), reply
    return reply


def rezip(path, change=lambda name, data: data, compression=zipfile.ZIP_STORED):
    """Writes each member again, or leaves it out where `change` gives None."""
    with zipfile.ZipFile(path) as old:
        members = {name: change(name, old.read(name)) for name in old.namelist()}
    with zipfile.ZipFile(path, "w", compression) as new:
        for name, data in members.items():
            if data is not None:
                new.writestr(name, data)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(console, save, tmp_path):
    arrays = {
        "a/b c": MATRIX.astype(">f4"),
        "fortran": np.asfortranarray(MATRIX),
        "large": RANDOM.integers(0, 9, (700, 900)),
        "scalar": np.complex64(1j),
        "empty": np.zeros((0, 3), "?"),
    }
    save(tmp_path / "a.npz", MATRIX, names=np.array(["a"]), **arrays)
    path = (tmp_path / "a.npz").rename(tmp_path / "A.NPZ")
    check_all(console, {**arrays, "arr_0": MATRIX}, path)
    assert "has dtype '<U1'" in refusal(console, path, "names")


def test_damaged_and_oversized_members(console, tmp_path):
    path = tmp_path / "a.npz"
    np.savez_compressed(path, w=RANDOM.bytes(1), big=RANDOM.normal(size=300_000))
    good = path.read_bytes()
    path.write_bytes(good[:9000] + bytes([good[9000] ^ 1]) + good[9001:])
    assert "do not match their size and CRC" in refusal(console, path, "big")
    with zipfile.ZipFile(io.BytesIO(good)) as archive:
        size = struct.pack("<I", archive.getinfo("big.npy").file_size)
    path.write_bytes(good.replace(size, struct.pack("<I", 2**31)))
    assert "expected at most 1 GiB; save it without compression" in refusal(console, path, "big")
    path.write_bytes(good)
    rezip(path, compression=zipfile.ZIP_BZIP2)
    assert "expected it stored or deflated" in refusal(console, path, "big")


TORCH_DTYPES = """
    bool uint8 int8 int16 int32 int64 uint16 uint32 uint64 float16 bfloat16 float32 float64 complex64
    float8_e5m2 float8_e4m3fn float8_e5m2fnuz float8_e4m3fnuz float8_e8m0fnu
""".split()  # noqa: SIM905


def of_each_dtype(torch, *more):
    return {
        name: (torch.rand(2, 3) * 9).to(getattr(torch, name)) for name in [*TORCH_DTYPES, *more]
    }


@pytest.mark.full
def test_safetensors(console, torch, tmp_path):
    tensors = {**of_each_dtype(torch), "scalar": torch.tensor(1.5), "é.0": torch.zeros(0, 2)}
    packed = torch.tensor([0x42, 0xF6], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)
    path = tmp_path / "a.safetensors"
    library("safetensors.torch").save_file({**tensors, "packed": packed}, path, {"format": "pt"})
    check_all(console, tensors, path)
    assert console.tensor(f"print {operand(path, 'bfloat16')}").startswith("bfloat16[2, 3]")
    assert console.tensor(f"print {operand(path, 'packed')}") == (
        "float4_e2m1fn[4] cpu\n[ 1.,  2.,  4., -6.]"
    )


@pytest.mark.full
@pytest.mark.parametrize("extension", ["safetensors", "bin"])
def test_shards(console, torch, extension, tmp_path):
    save = torch.save if extension == "bin" else library("safetensors.torch").save_file
    tensors = {f"layers.{n}.weight": torch.randn(2, 3) for n in range(2)}
    shards = {key: f"model-{n}.{extension}" for n, key in enumerate(tensors)}
    (tmp_path / "model").mkdir()
    for key, shard in shards.items():  # Hugging Face's cache has links such as these.
        save({key: tensors[key]}, tmp_path / shard)
        (tmp_path / "model" / shard).symlink_to(f"../{shard}")
    path = tmp_path / f"model/model.{extension}.index.json"
    wrong = {
        "No such file": f"model-9.{extension}",
        "which lacks it": f"model-0.{extension}",
        "in the same directory, found '../": f"../model-0.{extension}",
        "in the same directory, found 'model.": path.name,
    }
    path.write_text(json.dumps({"metadata": {"total_size": 48}, "weight_map": shards | wrong}))
    check_all(console, tensors, path)
    for cause in wrong:
        assert wrong[cause] in (reply := refusal(console, path, cause)) and cause in reply


SAVE_OPTIONS = [{}, {"pickle_protocol": 5}, {"_use_new_zipfile_serialization": False}]


def network(torch):
    nn = torch.nn
    return nn.Sequential(
        collections.OrderedDict(fc=nn.Linear(3, 2), rest=nn.Sequential(nn.BatchNorm1d(2)))
    )


@pytest.mark.full
@pytest.mark.filterwarnings("ignore:ComplexHalf")
@pytest.mark.parametrize("options", SAVE_OPTIONS, ids=str)
def test_checkpoint(console, torch, options, tmp_path):
    model = network(torch)
    optimiser = torch.optim.Adam(model.parameters())
    model(torch.randn(4, 3)).sum().backward()
    optimiser.step()
    x, z = torch.randn(4, 6), torch.randn(3, dtype=torch.cfloat)
    tagged = torch.randn(2)
    tagged.note = "an attribute"
    checkpoint = {
        "model": model.state_dict(),
        "optimiser": optimiser.state_dict(),
        "dtypes": of_each_dtype(torch, "complex32", "complex128"),
        "views": [x, x.T, x[1:, ::2], x[2, 3], x[0].expand(3, 6), x[:0], x.unfold(1, 3, 1)],
        "lazy": (z.conj(), z.clone().conj().imag),
        "others": [model.fc.weight, tagged, -(2**63), 2**40, -7, 0.1, True, None, "text"],
    }
    torch.save(checkpoint, tmp_path / "a.ckpt", **options)
    check_all(console, checkpoint, tmp_path / "a.ckpt")
    torch.save(x.T, tmp_path / "bare.PTH", **options)
    check(console, x.T, tmp_path / "bare.PTH")


Pair = collections.namedtuple("Pair", ["first", "second"])


@pytest.mark.full
@pytest.mark.parametrize("options", SAVE_OPTIONS, ids=str)
def test_objects(console, torch, options, tmp_path):
    model, x, path = network(torch), torch.randn(3), tmp_path / "a.pt"
    holder = argparse.Namespace(x=x, blob=bytes(9999), tags={1, 2}, huge=2**99)
    holder.owner = holder
    torch.save(
        {"net": model, "holder": holder, "pair": Pair(1, x), "loss": [0.5, 0.25]}, path, **options
    )
    expected = {"net": model.state_dict(), "holder": {"x": x}, "pair": {1: x}}
    check_all(console, expected | {"loss": [0.5, 0.25]}, path)


@pytest.mark.full
def test_saved_on_other_machines(console, torch, monkeypatch, tmp_path):
    tensors = {"real": torch.randn(2, 3), "complex": torch.randn(2, dtype=torch.cfloat)}
    path = tmp_path / "a.pt"
    monkeypatch.setattr(torch.serialization, "location_tag", lambda _: "cuda:3")
    torch.save(tensors, path)
    assert b"cuda:3" in path.read_bytes()
    check_all(console, tensors, path)

    def to_big_endian(name, data):
        if "/data/" in name:
            return np.frombuffer(data, "u4").byteswap().tobytes()
        return b"big" if name.endswith("/byteorder") else data

    rezip(path, to_big_endian, zipfile.ZIP_DEFLATED)
    check_all(console, torch.load(path, map_location="cpu"), path)
    check_all(console, tensors, path)
    rezip(path, lambda name, data: None if name.endswith("data/0") else data[:8] if name.endswith("data/1") else data)  # fmt: skip
    assert "expected a member named 'a/data/0', found none" in refusal(console, path, "real")
    assert "complex64[2] takes 16 bytes, found 8" in refusal(console, path, "complex")


@pytest.mark.full
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", SAVE_OPTIONS, ids=str)
def test_tensors_that_are_not_read(console, torch, options, monkeypatch, tmp_path):
    packed = type("Packed", (torch.Tensor,), {"__module__": __name__})
    monkeypatch.setitem(globals(), "Packed", packed)
    x, path = torch.randn(2, 2), tmp_path / "a.pt"
    unread = {
        "a sparse tensor": x.to_sparse_csr(),
        "a quantised tensor": torch.quantize_per_tensor(x, 0.1, 3, torch.qint32),
        "a meta tensor": x.to("meta"),
        "a pickled NumPy array": MATRIX,
        "made by 'test_files.Packed'": x.as_subclass(packed),
        "its dtype is 'torch.bits8'": torch.zeros(2, dtype=torch.uint8).view(torch.bits8),
    }  # fmt: skip
    torch.save({"unread": list(unread.values()), "last": x + 1, 1: x, "1": x + 2}, path, **options)
    for index, cause in enumerate(unread):
        assert cause in refusal(console, path, "unread", index)
    assert '2 tensors have the name "1"' in refusal(console, path, "1")
    check(console, x + 1, path, "last")


@pytest.mark.full
@pytest.mark.parametrize("build", ["debian", "pypi-newest"])
def test_saved_by_libtorch(console, build, tmp_path):
    frontend = f"-isystem{libtorch.BUILDS[build]()}/include/torch/csrc/api/include"
    program = libtorch.build("torch_saves.cpp", frontend, libtorch=build)
    lines = packages.run(program.path, tmp_path).splitlines()
    assert len(lines) == 26
    for name, keys, shape, values in map(json.loads, lines):
        saved = as_read(console, tmp_path / name, *keys)
        assert (list(saved.shape), saved.ravel().tolist()) == (shape, values), (name, keys)


def write_pickle(path, data):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/data.pkl", data)
    return path


def test_a_pickle_is_never_run(console, tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    path = write_pickle(tmp_path / "a.pt", pickle.dumps({"call": Call(), "epoch": 3}))
    check(console, 3, path, "epoch")
    assert not (tmp_path / "ran").exists()


BAD_PICKLES = {
    "holds itself": b"}q\0U\1wh\0s.",
    "is nested too deeply": b"N" + b"\x85" * 100_000 + b".",
    "has too many parts": b"N" + b"q\0h\0\x86" * 60 + b".",  # There are 2^60 paths.
    "has too many parts: expected": b"Nr\xff\xff\xff\xff.",
    "a reference to nothing at byte 0": b"h\7.",
    "an opcode with too few values": b"N(\x85.",
    "found opcode 0xff at byte 2": b"\x80\2\xff",
    "is truncated": b"X\xff\xff\xff\x7f",
}


@pytest.mark.parametrize("cause", BAD_PICKLES)
def test_bad_pickle(console, cause, tmp_path):
    assert cause in refusal(console, write_pickle(tmp_path / "a.pt", BAD_PICKLES[cause]), "w")


def write_gguf(path, tensors, alignment=32, **options):
    """`tensors` has an array for each name, and the type of its blocks if it is quantised."""
    writer = library("gguf").GGUFWriter(path, "llama", **options)
    writer.add_custom_alignment(alignment)
    writer.add_token_list([f"token {n}" for n in range(5000)])
    writer.add_array("nested", [[1, 2], [3]])
    writer.add_float64("real", 0.5)
    for name, (array, block_type) in tensors.items():
        writer.add_tensor(name, array, raw_dtype=block_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@pytest.mark.full
@pytest.mark.parametrize(("version", "alignment"), [(2, 32), (3, 256)])
def test_gguf(console, version, alignment, tmp_path):
    gguf = library("gguf")
    expected = {
        name: (MATRIX * 9).astype(name) for name in ["f2", "f4", "f8", "i1", "i2", "i4", "i8"]
    }
    tensors = {name: (array, None) for name, array in expected.items()}
    for name in "BF16 Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K IQ2_XS".split():  # noqa: SIM905
        block_type = gguf.GGMLQuantizationType[name]
        blocks = RANDOM.integers(0, 256, (2, 3, 2 * gguf.GGML_QUANT_SIZES[block_type][1]), "u1")
        tensors[name] = blocks, block_type
        with np.errstate(all="ignore"):
            expected[name] = gguf.dequantize(blocks, block_type)
    path = write_gguf(tmp_path / "a.gguf", tensors, alignment)
    with open(path, "r+b") as file:
        file.write(b"GGUF" + struct.pack("<I", version))
    del expected["IQ2_XS"]
    check_all(console, expected, path)
    assert console.tensor(f"print {operand(path, 'IQ2_XS')}").startswith("iq2_xs[2, 3, 512]")
    write_gguf(path, {"w": (MATRIX, None)}, endianess=gguf.GGUFEndian.BIG)
    assert "is big-endian" in refusal(console, path, "w")


SAVETXT = [
    (MATRIX, {}),
    (MATRIX[0], {"header": "a b\nc", "footer": "end"}),
    (MATRIX, {"delimiter": ", ", "header": "a,b,c,d", "comments": ""}),
    (MATRIX * [np.nan, np.inf, 1e-320, -0.0], {"delimiter": "\t", "newline": "\r\n"}),
    (MATRIX + 1j * MATRIX[::-1], {"delimiter": ","}),
    (MATRIX + 1j * MATRIX[::-1], {}),
    (np.array([[-(2**63), 2**63 - 1]]), {"fmt": "%25d"}),
    (np.array([2**64 - 1, 1], "u8"), {"fmt": "%d", "delimiter": ";"}),
]


@pytest.mark.parametrize(("array", "options"), SAVETXT)
def test_csv_from_numpy_and_tensor_save(console, array, options, tmp_path):
    np.savetxt(tmp_path / "a.csv", array, **options)
    check(console, array, tmp_path / "a.csv")
    console.tensor(f"save {tmp_path}/a.csv {tmp_path}/b.csv")
    check(console, array, tmp_path / "b.csv")


SPREADSHEETS = {
    '\ufeff"time, s","a ""b"""\r\n1.5,"2"\r\n3,-4E+02\r\n\r\n': [[1.5, 2], [3, -400]],
    "sep=;\nGröße;Wert\n1,5;2\n1,234;-0,25": [[1.5, 2], [1.234, -0.25]],
    '"1,5","2"\r"3","4,25"\r': [[1.5, 2], [3, 4.25]],
    "1,5\t2\n": [[1.5, 2]],
    "the loss\n+1\nNaN\n-Infinity\n": [1, np.nan, -np.inf],
    "0,1\n\n2,3\n": [[0, 1], [2, 3]],
    "TRUE,FALSE\n": [[True, False]],
}


@pytest.mark.parametrize("text", SPREADSHEETS)
def test_csv_from_spreadsheets(console, text, tmp_path):
    (tmp_path / "a.CSV").write_bytes(text.encode())
    check(console, SPREADSHEETS[text], tmp_path / "a.CSV")


BAD_CSV = {
    "1,2\n3,\n": "line 2, column 2: expected a number, found an empty cell",
    "1,2\n,\n": "line 2, column 1: expected a number, found an empty cell",
    "1\n\n2\n": "line 2, column 1: expected a number, found an empty cell",
    "# c\r\n1,2\r\n3,4\r\n5\r\n": "line 4: expected 2 cells, as in the first row, found 1",
    "1,2\n#DIV/0!,4\n": "line 2, column 1: expected a number, found '#DIV/0!'",
    "NA\n1\n": "line 1, column 1: expected a number, found 'NA'",
    "a,2\n3,4\n": "line 1, column 1: expected a number, found 'a'",
    "1\n\x1b[2J\n": r"found '\x1b[2J'",
    "1.234;5\n": "cannot also separate thousands, found '1.234'",
    '"1,234",5\n': "cannot also separate thousands, found '1,234'",
    "1,5;2.5\n": "expected the decimal mark ',', found '2.5'",
    "1,5\n2,05\n": "cannot also follow a decimal comma, found '05'",
    "0,1\n0.5,1.0\n": "pandas' header",
    ",a\n0,1.5\n": "save with index=False",
    "9007199254740993,0.5\n": "that one dtype holds exactly",
    "18446744073709551615,-1\n": "that one dtype holds exactly",
    "1\0,\x002\0": "expected text in UTF-8",
    "a,b\n": "has no rows of numbers",
}


@pytest.mark.parametrize("text", BAD_CSV)
def test_bad_csv(console, text, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert BAD_CSV[text] in refusal(console, tmp_path / "a.csv")


EXTENSIONS = ["npy", "npz", "safetensors", "index.json", "pt", "gguf", "csv"]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_what_is_not_such_a_file(console, extension, tmp_path):
    path = tmp_path / f"a.{extension}"
    assert "No such file" in refusal(console, path)
    for make, remove in [(os.mkfifo, os.remove), (os.mkdir, os.rmdir)]:
        make(path)
        assert "to be an ordinary file" in refusal(console, path)
        remove(path)
    path.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    assert "run 'git lfs pull'" in refusal(console, path)
    for size in [0, 10 * 2**30]:
        path.write_bytes(b"")
        os.truncate(path, size)
        assert re.search("expected|is truncated", refusal(console, path))


@pytest.mark.full
def test_truncated_files(console, torch, tmp_path):
    np.savez(tmp_path / "a.npz", w=MATRIX)
    library("safetensors.numpy").save_file({"w": MATRIX}, tmp_path / "a.safetensors")
    torch.save({"w": torch.tensor(MATRIX)}, tmp_path / "a.pt")
    torch.save({"w": torch.tensor(MATRIX)}, tmp_path / "a.pth", **SAVE_OPTIONS[-1])
    write_gguf(tmp_path / "a.gguf", {"w": (MATRIX, None)})
    for path in list(tmp_path.iterdir()):
        for size in [path.stat().st_size - 30, 40]:
            os.truncate(path, size)
            assert f"{path} is truncated" in refusal(console, path, "w")


class SparseFile(io.FileIO):
    """Leaves a hole for each large write, which must be of zeros."""

    def write(self, data):
        size = memoryview(data).nbytes
        if size < 2**20:
            return super().write(data)
        self.seek(size, os.SEEK_CUR)
        return size


HUGE = 10 * 2**30


def write_huge_npz(path):
    with SparseFile(path, "w") as file:
        np.savez(file, huge=np.zeros(HUGE // 2, "u1"), w=MATRIX)


def write_huge_pt(path):
    import torch

    with torch.serialization.skip_data():  # This leaves a hole for each storage.
        huge = torch.empty(HUGE // 2, dtype=torch.uint8)
        torch.save({"huge": huge, "w": torch.tensor(MATRIX)}, path)
    with zipfile.ZipFile(path) as archive:
        header = archive.getinfo("a/data/1").header_offset
    with open(path, "r+b") as file:
        file.seek(header + 26)
        file.seek(sum(struct.unpack("<HH", file.read(4))), os.SEEK_CUR)
        file.write(MATRIX.tobytes())


def write_huge_safetensors(path):
    header = json.dumps({
        "huge": {"dtype": "U8", "shape": [HUGE], "data_offsets": [0, HUGE]},
        "w": {"dtype": "F64", "shape": MATRIX.shape, "data_offsets": [HUGE, HUGE + MATRIX.nbytes]},
    }).encode()  # fmt: skip
    with open(path, "wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.seek(HUGE, os.SEEK_CUR)
        file.write(MATRIX.tobytes())


def bytes_read_and_peak_memory(console):
    process = Path(f"/proc/{console.process.pid}")
    read = re.search(r"rchar: (\d+)", (process / "io").read_text())[1]
    peak = re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())[1]
    return np.array([int(read), 1024 * int(peak)])


@pytest.fixture(scope="module", params=[write_huge_npz, write_huge_pt, write_huge_safetensors])
def huge_file(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("huge") / f"a.{request.param.__name__.split('_')[-1]}"
    request.param(path)
    yield path
    path.unlink()


@pytest.mark.full
def test_one_tensor_of_a_huge_file_is_cheap(debugger, huge_file, tmp_path):
    with Arena().live(debugger, tmp_path) as console:
        console.tensor("print x")
        before = bytes_read_and_peak_memory(console)
        check(console, MATRIX, huge_file, "w")
        assert "uint8[" in console.tensor(f"print {operand(huge_file, 'huge')}")
        read, memory = bytes_read_and_peak_memory(console) - before
        assert read < 2**20 and memory < 20 * 2**20


def test_list_and_diff(console, tmp_path):
    np.savez(tmp_path / "a.npz", second=MATRIX, first=np.arange(3))
    np.savetxt(tmp_path / "a.csv", MATRIX)
    assert re.search(
        r"(?s)second.*float64\[3, 4\].*first.*int64\[3\]", console.tensor(f"list {tmp_path}/a.npz")
    )
    reply = console.tensor(f"diff {operand(tmp_path / 'a.npz', 'second')} {tmp_path}/a.csv")
    assert reply.startswith("mismatched: 0 of 12")
