"""`tensor diff`, `snapshot` and `save`, against the libraries that read and write the files."""

import io
import pickle

import numpy as np
import pytest
from harness.arena import Arena, fields
from harness.files import read_png, read_safetensors

ARENA = Arena()
RANDOM = np.random.default_rng(1)
NUMPY_DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]


def numbers(dtype, *shape):
    kind = np.dtype(dtype).kind
    if kind in "iu":
        return RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    real, imag = RANDOM.normal(size=(2, *shape))
    return {"b": real > 0, "f": real, "c": real + 1j * imag}[kind].astype(dtype)


ARRAYS = {
    **{name: ARENA.add(numbers(name, 7, 3, 5), np.transpose) for name in NUMPY_DTYPES},
    "large": ARENA.add(numbers("f4", 500, 700)),
    "large transposed": ARENA.add(numbers("f4", 500, 700), np.transpose),
    "expanded": ARENA.add(numbers("f4", 5), lambda a: np.broadcast_to(a[::-1], (3000, 5))),
    "scalar": ARENA.add(np.float64(0.1)),
    "empty": ARENA.add(numbers("f4", 3, 2), lambda a: a[:0]),
}
NARROW = {}
for name in ["bfloat16", "float8_e5m2", "float8_e4m3fn", "float8_e5m2fnuz", "float8_e4m3fnuz", "float8_e8m0fnu"]:  # fmt: skip
    size = 2 if name == "bfloat16" else 1
    NARROW[name] = ARENA.add(np.arange(256**size).astype(f"u{size}"), dtype=name)
IMAGE = numbers("u1", 20, 30, 3)
IMAGES = {
    "HWC": (IMAGE, ARENA.add(IMAGE)[1]),
    "1CHW": (IMAGE, ARENA.add(IMAGE.transpose(2, 0, 1)[None] / np.float32(255))[1]),
    "grey": ARENA.add(IMAGE, lambda a: a[..., 0]),
    "RGBA": ARENA.add(numbers("u1", 5, 6, 4)),
}


@pytest.fixture(scope="module", params=["live", "core"])
def console(request, debugger, tmp_path_factory):
    with getattr(ARENA, request.param)(debugger, tmp_path_factory.mktemp("arena")) as console:
        yield console


@pytest.mark.parametrize("name", ARRAYS)
def test_saved_files_read_back(console, name, tmp_path):
    array, operand = ARRAYS[name]
    assert console.tensor(f"save {operand} {tmp_path}/a.npy").startswith("saved")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), array, strict=True)

    text = console.tensor(f"save {operand} {tmp_path}/a.safetensors")
    if name == "c16":
        assert text == "this format has no dtype that holds complex128: save it as .npy"
    else:
        saved = read_safetensors(tmp_path / "a.safetensors")[operand.split()[0]]
        np.testing.assert_array_equal(saved, array, strict=True)

    if 0 < array.size < 20000:
        console.tensor(f"save {operand} {tmp_path}/a.csv")
        table = np.loadtxt(tmp_path / "a.csv", array.dtype, delimiter=",", ndmin=2)
        np.testing.assert_array_equal(table, array.reshape(-1, (1, *array.shape)[-1]))


@pytest.mark.full
@pytest.mark.parametrize("name", NARROW)
def test_narrow_floats_are_kept_or_widened(console, name, tmp_path):
    import torch

    bits, operand = NARROW[name]
    console.tensor(f"save {operand} {tmp_path}/a.safetensors")
    (saved,) = read_safetensors(tmp_path / "a.safetensors", "torch").values()
    assert saved.dtype == getattr(torch, name)
    assert saved.view(torch.uint8).numpy().tobytes() == bits.tobytes()
    assert console.tensor(f"save {operand} {tmp_path}/a.npy").endswith(", widened to float32")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), saved.float().numpy(), strict=True)


@pytest.mark.parametrize("name", IMAGES)
def test_images(console, name, tmp_path):
    pixels, operand = IMAGES[name]
    assert "as an image" in console.tensor(f"save {operand} {tmp_path}/a.png")
    np.testing.assert_array_equal(read_png(tmp_path / "a.png"), pixels)


def test_heat_map_file(console, tmp_path):
    assert console.tensor(f"save x {tmp_path}/a.png").endswith(
        ", as a heat map from -1.25 (blue) to 6 (yellow); nan and inf are magenta"
    )
    pixels = read_png(tmp_path / "a.png").tolist()
    assert [pixels[0][1], *pixels[1][1:]] == [[16, 16, 80], [255, 0, 255], [255, 235, 50]]


def test_failed_save_leaves_files_as_they_were(console, tmp_path):
    path = tmp_path / "a.npy"
    path.write_text("precious")
    assert console.tensor(f"save x {path}") == f"{path} exists: add --force to replace it"
    beyond = f"{ARENA.end - 2**20:#x} --dtype f32 --shape 1000000"
    for target in [f"{path} --force", tmp_path / "b.csv"]:
        assert console.tensor(f"save {beyond} {target}").startswith(f"the memory at {ARENA.end:#x}")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "precious"
    assert console.tensor(f"save x {path} --force") == f"saved float32[2, 3] to {path} (152 B)"
    assert console.tensor(f"save x {tmp_path}/no/a.npy") == (
        f"cannot write {tmp_path}/no/a.npy: No such file or directory"
    )
    assert console.tensor("save x a.txt") == (
        "expected a file name that ends in .npy, .npz, .safetensors, .csv, .mtx, .png or .html, found 'a.txt'"
    )
    assert console.tensor("save x") == "expected a tensor and a file name, found only 'x'"


@pytest.mark.parametrize("name", ARRAYS)
def test_npy_as_numpy_writes_it(console, name, tmp_path):
    array, operand = ARRAYS[name]
    for version, order, endian in [(1, "C", "<"), (2, "F", ">"), (3, "F", "<")]:
        with open(tmp_path / "a.npy", "wb") as file:
            stored = np.array(array, array.dtype.newbyteorder(endian), order=order)
            np.lib.format.write_array(file, stored, (version, 0))
        assert console.tensor(f"diff {operand} {tmp_path}/a.npy").splitlines()[:2] == [
            f"mismatched: 0 of {array.size}", "largest difference: 0",
        ]  # fmt: skip


@pytest.mark.full
@pytest.mark.parametrize("name", ["f2", "f4", "f8", "c8", "i2", "large", "large transposed"])
def test_diff_agrees_with_torch(console, name, tmp_path):
    import torch

    array, operand = ARRAYS[name]
    noise = RANDOM.normal(size=array.shape) * 10.0 ** RANDOM.integers(-9, 0, array.shape)
    expected = np.array(array * (1 - abs(noise)), array.dtype, order="C")
    np.save(tmp_path / "a.npy", expected)
    with pytest.raises(AssertionError) as raised:
        torch.testing.assert_close(torch.tensor(array), torch.tensor(expected))
    theirs = fields(str(raised.value))
    ours = fields(console.tensor(f"diff {operand} {tmp_path}/a.npy"))
    assert ours["mismatched"] == theirs["Mismatched elements"].split(" (")[0].replace("/", "of")
    worst = theirs["Greatest absolute difference"].split("(")[1].split(")")[0]
    assert ours["worst"].startswith(f"[{worst}] is ")
    wrong = ~np.isclose(array, expected, rtol=0.01, atol=0.001)
    ours = fields(console.tensor(f"diff {operand} {tmp_path}/a.npy --rtol 0.01 --atol 1e-3"))
    assert ours["mismatched"] == f"{wrong.sum()} of {array.size}"
    assert ours["first"].startswith(f"{np.argwhere(wrong)[0].tolist()} is ")


def test_diff_text(console, tmp_path):
    np.save(tmp_path / "a.npy", [[0.5, -1.5, np.inf], [4.1, np.nan, 6]])
    assert console.tensor(f"diff x {tmp_path}/a.npy") == (
        "mismatched: 3 of 6\nfirst: [0, 1] is -1.25, expected -1.5 (off by 0.25)\n"
        "worst: [0, 2] is 3, expected inf\nwhere: [:, 1:] (3 of those 4)\nmax_abs: inf\n"
        "nmse: 0.00113\ncosine: 0.999451014\ntolerance: rtol 1.3e-06, atol 1e-05\n"
        "dtypes: float32 and float64"
    )
    assert "is nan, expected nan (--equal-nan would accept it)" in console.tensor("diff x x")
    assert console.tensor(f"diff x[1] {tmp_path}/a.npy[1] --equal-nan").startswith("mismatched: 0")
    assert (
        console.tensor("diff x v") == "the shapes differ: x is float32[2, 3], and v is float32[4]"
    )
    assert console.tensor("diff x") == "expected two tensors, found 1"
    assert (
        console.tensor("diff x x --atol -1")
        == "--atol takes a number that is 0 or more, found '-1'"
    )


def test_64_bit_integers_differ_by_one(console, tmp_path):
    array, operand = ARRAYS["u8"]
    expected = array.copy()
    expected[1, 2, 3] += 1
    np.save(tmp_path / "a.npy", expected)
    assert fields(console.tensor(f"diff {operand} {tmp_path}/a.npy"))["worst"] == (
        f"[1, 2, 3] is {array[1, 2, 3]}, expected {expected[1, 2, 3]} (off by 1)"
    )


def written(save, value):
    file = io.BytesIO()
    save(file, value)
    return file.getvalue()


GOOD = written(np.save, np.zeros((2, 3), "f4"))
BAD_FILES = {
    "is truncated: float32[2, 3] takes 24 bytes, found 20": GOOD[:-4],
    "is truncated: it ends after 40 bytes": GOOD[:40],
    "is truncated: it ends after 0 bytes": b"",
    "holds pickled Python objects": written(np.save, np.array([{}, 1])),
    "found a pickle": pickle.dumps([1]),
    "found a zip archive": written(np.savez, np.zeros(3)),
    "has dtype '<U1'": written(np.save, np.array(["a"])),
    "has dtype [('a', '<f4')]": written(np.save, np.zeros(2, [("a", "f4")])),
    "has version 9 of the .npy format": GOOD[:6] + b"\x09" + GOOD[7:],
    "has a corrupt header": GOOD.replace(b"(2, 3)", b"(2,-3)"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_bad_npy(console, cause, tmp_path):
    (tmp_path / "a.npy").write_bytes(BAD_FILES[cause])
    assert cause in console.tensor(f"diff x {tmp_path}/a.npy")


def test_snapshots_outlive_stops_and_runs(debugger, tmp_path):
    with ARENA.live(debugger, tmp_path) as console:
        assert console.tensor("snapshot --list") == "there are no snapshots"
        assert console.tensor("snapshot v start") == "@start is a copy of float32[4] (16 B)"
        console.continue_to("loop")
        assert "first: [2] is 2, expected 1 (off by 1)" in console.tensor("diff v @start")
        console.tensor("snapshot v[::-1] later")
        console.either("process kill", "kill")
        assert console.tensor("print @later[1:]") == "float32[3] cpu\n[2., 1., 1.]"
        console.run_to("main", tmp_path / "arena")
        assert console.tensor("diff v @start").startswith("mismatched: 0 of 4")
        assert (
            console.tensor("snapshot --list")
            == "@later  float32[4]  16 B\n@start  float32[4]  16 B"
        )
        assert console.tensor("snapshot --drop later") == ""
        assert (
            console.tensor("stats @later") == "there is no snapshot named 'later': expected start"
        )
        assert console.tensor("snapshot vast all --shape 2000000000").startswith(
            "the copy would take 7.5 GiB, and snapshots have 4.0 GiB left of 4.0 GiB: "
        )


def test_a_link_that_leads_nowhere_is_not_replaced(console, tmp_path):
    (tmp_path / "link.npy").symlink_to("target.npy")
    assert console.tensor(f"save x {tmp_path}/link.npy").endswith(
        "exists: add --force to replace it"
    )
    assert console.tensor(f"save x {tmp_path}/link.npy --force").startswith("saved")
    assert (tmp_path / "link.npy").is_symlink() and np.load(tmp_path / "target.npy").shape == (2, 3)


def test_npz_of_a_tensor_and_of_a_collection(console, tmp_path):
    x = np.array([[0.5, -1.25, 3], [4.1, np.nan, 6]], "f4")
    assert console.tensor(f"save x.T {tmp_path}/a.npz").endswith(", under the key 'x.T'")
    np.testing.assert_array_equal(np.load(tmp_path / "a.npz")["x.T"], x.T, strict=True)
    arrays = {"fc.weight": x, "größe": np.arange(70_000), "empty": np.zeros((0, 2), "c8")}
    np.savez_compressed(tmp_path / "many.npz", **arrays)
    assert console.tensor(f"save {tmp_path}/many.npz {tmp_path}/b.npz").startswith(
        "saved 3 tensors to "
    )
    saved = np.load(tmp_path / "b.npz")
    assert saved.files == list(arrays)
    for name, array in arrays.items():
        np.testing.assert_array_equal(saved[name], array, strict=True)
    assert "holds up to 4 GB" in console.tensor(f"save vast --shape 2000000000 {tmp_path}/c.npz")
