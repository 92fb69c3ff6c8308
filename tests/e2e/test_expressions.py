"""Expressions against NumPy: seeded random ones, large ones, and their errors."""

import json
import random
import re
import warnings

import numpy as np
import pytest
from harness.arena import Arena

rng = np.random.default_rng(14)
ARRAYS = {
    "a": rng.normal(size=(3, 4, 5)).astype(np.float32),
    "b": rng.normal(size=(4, 5)),
    "h": np.array([[1, np.nan, -2.5, 0, np.inf]] * 4, np.float16),
    "n": rng.integers(-9, 9, (3, 1, 5)).astype(np.int32),
    "u": rng.integers(0, 256, (4, 5)).astype(np.uint8),
    "z": (rng.normal(size=(4, 5)) + 1j * rng.normal(size=(4, 5))).astype(np.complex64),
    "k": rng.random((4, 5)) < 0.5,
    "m": rng.normal(size=(2, 4, 4)),
    "c": rng.normal(size=(3, 3)) + 1j * rng.normal(size=(3, 3)),
    "big": rng.normal(size=(1500, 1100)).astype(np.float32),
    "top": np.array([2**63 - 1, 2**63 - 2, -(2**63)], np.int64),
    "empty": np.zeros((0, 3), np.float32),
}


def wide(x):
    """As tensorpeek computes: in float64, complex128, int64 or bool."""
    x = np.asarray(x)
    return x.astype({"f": float, "c": complex, "b": bool}.get(x.dtype.kind, np.int64))


def number(x):
    return wide(x).astype(np.int64) if np.asarray(x).dtype == bool else wide(x)


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


NUMPY = {
    **vars(np), **vars(np.linalg), "trace": np.trace, "diagonal": np.diagonal,
    "rank": np.linalg.matrix_rank, "softmax": softmax,
    **{name: wide(array) for name, array in ARRAYS.items()},
}  # fmt: skip


@pytest.fixture(scope="module")
def console(debugger, tmp_path_factory):
    arena, directory = Arena(), tmp_path_factory.mktemp("expressions")
    operands = {name: arena.add(array)[1] for name, array in ARRAYS.items()}
    with arena.live(debugger, directory) as console:
        for name, operand in operands.items():
            assert " is a copy of " in console.tensor(f"snapshot {operand} {name}")
        console.saved, console.operands = directory / "saved.npy", operands
        yield console


def record(console, line):
    text = console.tensor(f"{line} --json")
    assert text.startswith("{"), (line, text)
    return json.loads(text)


def assert_gives(console, source, expected):
    """A print reads single elements and a save reads tiles, so both are checked."""
    expected = np.asarray(expected)
    text = console.tensor(f"save {source} {console.saved} --force")
    assert text.startswith("saved "), (source, text)
    results = [np.load(console.saved)]
    if 0 < expected.size < 2000:
        shown = record(console, f"print {source} --threshold unlimited")
        assert shown["shape"] == list(expected.shape), source
        parse = np.vectorize(lambda x: complex(x) if isinstance(x, str) else x, otypes=[object])
        values = parse(np.array(shown["values"], object)).tolist()
        with warnings.catch_warnings(action="ignore"):
            results.append(np.array(values).astype(results[0].dtype))
    for result in results:
        assert (result.shape, wide(result).dtype) == (expected.shape, wide(expected).dtype), source
        if expected.dtype.kind in "fc":
            np.testing.assert_allclose(wide(result), expected, 1e-9, 1e-9, err_msg=source)
        else:
            np.testing.assert_array_equal(result, expected, err_msg=source)


def random_view(pick, source, x):
    if x.ndim == 0:
        return f"({source})[None]", x[None]
    order = pick.sample(range(x.ndim), x.ndim)
    axis = pick.randrange(x.ndim)
    entries = [
        pick.choice([":", "::-1", "1:", "::2", "-1", "0"]) if n > 1 else ":" for n in x.shape
    ]
    subscript = ", ".join(entries)
    return pick.choice([
        (f"({source})[{subscript}]", eval(f"x[{subscript}]", {"x": x})),
        (f"({source}).T", x.T),
        (f"permute({source}, {tuple(order)})", x.transpose(order)),
        (f"({source}).flatten()", x.flatten()),
        (f"({source}).reshape(-1, {x.shape[axis]})", x.reshape(-1, x.shape[axis])),
        (f"unsqueeze({source}, {axis}).squeeze()", x.squeeze()),
        (f"diagonal({source}, 1)", x.diagonal(1)) if min(x.shape) > 1 < x.ndim else (source, x),
    ])  # fmt: skip


def random_reduction(pick, source, x):
    names = ["sum", "mean", "std", "var", "any", "all"]
    name = pick.choice(names + ["min", "max", "argmin", "argmax"] * (x.dtype.kind != "c"))
    axis = pick.choice([None, *range(-x.ndim, x.ndim)])
    keeps = pick.random() < 0.3
    result = getattr(np, name)(wide(x), axis=axis, keepdims=keeps)
    return f"{name}({source}, axis={axis}, keepdims={keeps})", result


def random_expression(pick, depth):
    if depth == 0:
        name = pick.choice("abhnuzk")
        return f"@{name}", wide(ARRAYS[name])
    source, x = random_expression(pick, depth - 1)
    kind = pick.choice(["view", "reduction", "function", "operator", "operator"])
    if kind != "operator":
        if kind != "function":
            return (random_view if kind == "view" else random_reduction)(pick, source, x)
        name = pick.choice(["abs", "isnan", "isfinite"] + ["sqrt", "log"] * (x.dtype.kind != "c"))
        return f"{name}({source})", getattr(np, name)(x if name[0] in "ai" else x.astype(float))
    other, y = pick.choice([random_expression(pick, pick.randrange(depth)), ("3", wide(3))])
    try:
        np.broadcast_shapes(x.shape, y.shape)
    except ValueError:
        return source, x
    # Rounding would decide a comparison of two floats that are equal but for it.
    is_exact = x.dtype.kind in "ib" and y.dtype.kind in "ib"
    is_real = "c" not in (x.dtype.kind, y.dtype.kind)
    symbol = pick.choice(["+", "-"] + ["*"] * is_real + ["/", "<", ">=", "==", "!="] * is_exact)
    return f"(({source}) {symbol} ({other}))", eval(
        f"x {symbol} y", {"x": number(x), "y": number(y)}
    )


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions(console, seed):
    pick = random.Random(seed)
    for _ in range(60):
        with np.errstate(all="ignore"):
            source, expected = random_expression(pick, pick.randint(1, 4))
        # Whether a complex infinity has a NaN part is left open by C.
        if expected.dtype.kind != "c" or np.isfinite(expected).all():
            assert_gives(console, source, expected)


AS_IN_NUMPY = """
    -b**2; 2.0**n; n**3; b**0.5; z**3; z * z / z[0]; exp(z); sqrt(z); abs(z); z.real; imag(z); exp(b)
    (n & 6) | ~n; k & ~k[0] | k[1]; u + u; where(k, a, n); where(h, 1, 0); clip(a, -1, b); round(b, 2)
    round(n * 7, -1); multiply(a, n); softmax(a); softmax(b, axis=0); minimum(h, b); b.clip(None, 0)
    a[:, k]; a[1, k]; b[k[:, 0]]; b[b > 0]; b[..., [3, -1, 3]]; a[:, [[0, 1], [2, 3]], 1:]; (a - b)[a > b]
    sum(a, axis=(0, 2)); std(a, axis=1, ddof=1); a.sum(0); norm(a); norm(z); norm(a, axis=1)
    norm(b[0], 1); norm(b[0], inf); norm(b[0], 3); norm(b, 1); norm(b, 2); norm(b, inf); unique(h)
    unique(n); unique(k); trace(m[0]); trace(b, 1); det(m); det(c); inv(m); inv(c); eigvalsh(m)
    eigvalsh(c); svdvals(a); svdvals(b.T); svdvals(z); cond(m); rank(m); rank(b.T @ b); m @ m; m @ b
    b @ b[0]; b[:, 0] @ b; b[0] @ b[1]; z @ z.T; c @ c.real; u @ u.T; a[:, None] @ a.transpose(0, 2, 1)
    a.transpose(2, 0, 1); a.transpose(); b.astype(int8); b.astype(float16); n.astype(uint8); h.astype(bool)
    sum(empty); sum(empty, axis=0); any(empty); all(empty, axis=0); empty @ c; empty.T @ empty; empty + 1
    max(top); argmax(top); top[0] - top[1]; top == top[0]; argmax(h, axis=1); argmin(h)
"""
LARGE = """
    max(abs(big - big[::-1])); mean(big, axis=0); mean(big, axis=1); std(big.T, axis=1)
    big[:1100] - big[:1100].T; big - mean(big, axis=0); big / max(big, axis=1, keepdims=True)
    sum(big.reshape(-1, 3), axis=0); sum(big.reshape(-1, 3), axis=1); sum(big[None], axis=0).T
    min(big.reshape(10, 150, 1100).transpose(2, 0, 1), axis=1); max(big[..., None] * b[0], axis=2)[::-3]
    argmax(big, axis=0); argmin(big.T); sum(big > 1); (big + 1).T.flatten()[::7]; big @ big[0]
    big[big > 3]; unique(round(big)); big[:300] @ big[:200].T; sum(big[:, None, :3] * big[:200, :3], axis=1)
"""


def cases(text):
    return [case.strip() for line in text.splitlines() for case in line.split(";") if case.strip()]


def on_snapshots(case):
    return re.sub(rf"(?<![\w.])({'|'.join(ARRAYS)})\b", r"@\1", case)


@pytest.mark.parametrize("group", [AS_IN_NUMPY, LARGE], ids=["small", "large"])
def test_each_function_means_what_numpys_does(console, group):
    for case in cases(group):
        with np.errstate(all="ignore"):
            assert_gives(console, on_snapshots(case), eval(case, NUMPY))


def test_what_numpy_leaves_unordered_or_lacks(console):
    for name in "mc":
        expected = np.sort_complex(np.linalg.eigvals(ARRAYS[name]))
        assert_gives(console, f"eigvals(@{name})", expected)
    for source, x, k, axis in [("@big", ARRAYS["big"], 7, 0), ("@u", ARRAYS["u"], 5, 1)]:
        order = np.argsort(-number(x), axis, stable=True).take(range(k), axis)
        assert_gives(console, f"topk({source}, {k}, axis={axis}).indices", order)
        values = np.take_along_axis(wide(x), order, axis)
        assert_gives(console, f"topk({source}, {k}, {axis})", values)
    assert console.tensor("print topk(@h[0], 3)") == (
        "float16[3] cpu\n[nan, inf,  1.]\nindices: int64[3] cpu\n[1, 4, 0]"
    )
    assert_gives(console, "topk(@top, 2, largest=false).indices", [2, 1])
    assert_gives(console, "@a.view(uint8)[1]", ARRAYS["a"].view(np.uint8)[1])
    assert_gives(console, "@a[0, @a.size(1) / 3] * (1 / 2)", wide(ARRAYS["a"])[0, 1] / 2)
    assert_gives(console, "@a.shape * @a.dim() + @a.numel()", [69, 72, 75])
    assert_gives(console, "@h[0] == 1.0001", [True, False, False, False, False])


def test_the_programs_own_values_are_operands(console):
    assert console.tensor("print x[0] * v[1] + argc") == "float64[3] cpu\n[2.5000, 0.7500, 5.0000]"
    assert console.tensor("print v.sum() * x[1][0] > 16") == "bool[] cpu\nTrue"
    assert console.tensor("print v[v.size() / 3:].T") == "float32[3] cpu\n[1., 1., 1.]"


def test_a_summary_reads_only_what_it_shows(console):
    shown = record(console, "print exp(vast - vast.T) --shape 131072,131072")
    assert shown["values"][0] == [1, 1, 1, "...", 1, 1, 1] and shown["values"][3] == "..."
    assert record(console, "print sum(vast, axis=1) --shape 1073741824,16")["values"][-1] == 0


@pytest.mark.parametrize(
    "source, message, column",
    [
        ("@a + @m", "the shapes [3, 4, 5] and [2, 4, 4] cannot be broadcast together", 3),
        ("abs(@b @ @b)", "the shapes [4, 5] and [4, 5] do not fit a matrix product", 7),
        ("1 + sum(@a, axis=3)", "axis 3 is out of range: expected -3 to 2", 4),
        ("sum(@a, axes=0)", "sum does not take the argument 'axes=0'", 8),
        ("@a - nope", "cannot evaluate 'nope': ", 5),
        ("@a + (@b", "cannot evaluate '@a + (@b': expected ')', found the end", 8),
        ("@a.reshape(7, -1)", "float32[3, 4, 5] has 60 elements, which do not fill the shape [7, -1]", 3),
        ("0 < @a < 1", "comparisons cannot be chained", 7),
        ("@n & 1 == 0", "'&' beside a comparison needs parentheses", 3),
        ("max(@z)", "complex numbers have no order", 0),
        ("max(@empty)", "float32[0, 3] has no elements to choose from", 0),
        ("sum(abs(@top[:2]))", "the sum overflows int64", 0),
        ("inv(@m[0] * 0)", "the matrix is singular", 0),
        ("det(@h[:, :4])", "the matrix has a nan or an infinity", 0),
        ("det(@b)", "expected a square matrix that is not empty, found float64[4, 5]", 0),
        ("svdvals(@big)", "float32[1500, 1100] is too large to decompose: the limit is 1024", 0),
        ("vast @ vast --shape 9000,9000", "a matrix of shape [9000, 9000] has 81000000 elements, and the limit is", 5),
    ],
)  # fmt: skip
def test_errors_point_at_the_column(console, source, message, column):
    first, repeated, mark = console.tensor(f"print {source}").splitlines()
    assert first.startswith(message) and repeated == "  " + source.partition(" --")[0]
    assert mark.index("^") == 2 + column


def test_no_value_is_shown_that_does_not_fit(console):
    for source, reason in [("@top + 1", "overflows int64"), ("@h.astype(int)", "nan does not fit")]:
        assert reason in console.tensor(f"print {source}")
        assert reason in console.tensor(f"stats {source}")


def test_literals_keep_their_values(console):
    text = console.tensor("print 18446744073709551614 == 18446744073709551615")
    assert "True" not in text
    assert "-9223372036854775808" not in console.tensor("print -9223372036854775809").split()
    assert_gives(console, "@top == -9223372036854775808", [False, False, True])
    for source in ["abs(-[0.1].astype(float32))", "[0.1].astype(float32).max()"]:
        assert np.all(record(console, f"print {source} == 0.1")["values"])
    assert "one bool as an index" in console.tensor("print @b[true]")


def test_find_takes_any_expression_of_bools(console):
    b = ARRAYS["b"]
    for line, mask in [
        ("abs(@b) > 1", abs(b) > 1), ("@b > 0 & @b < 1", (b > 0) & (b < 1)), ("@b[0] <= @b", b[0] <= b),
        ("isnan(log(@b))", b < 0), ("log(@b) nan", b < 0), ("@k", ARRAYS["k"]), ("1 < @b", b > 1),
    ]:  # fmt: skip
        found = record(console, f"find {line}")
        assert found["count"] == mask.sum(), line
        assert [match["at"] for match in found["first"]] == np.argwhere(mask)[:10].tolist()
    assert console.tensor("find @b").startswith("expected a condition")


def test_stats_for_each_index(console):
    for source, x, axis in [("@a", ARRAYS["a"], 1), ("@big[:, :900]", ARRAYS["big"][:, :900], -1)]:
        rows = record(console, f"stats {source} --axis {axis}")["rows"]
        parts = np.moveaxis(wide(x), axis, 0).reshape(x.shape[axis], -1)
        assert [row["index"] for row in rows] == list(range(len(parts)))
        for name in ["min", "max", "mean", "std"]:
            np.testing.assert_allclose([row[name] for row in rows], getattr(parts, name)(1), 1e-6)
    assert console.tensor("stats x --axis 0") == (
        "float32[2, 3] cpu\n"
        "index  min    max  mean  std       zeros  nan  inf\n"
        "0      -1.25  3    0.75  1.744037  0      0    0\n"
        "1      4.1    6    5.05  0.95      0      1    0"
    )
    indices = [row["index"] for row in record(console, "stats @big --axis 0")["rows"]]
    assert indices == [0, 1, 2, "...", 1497, 1498, 1499]


def test_diff_says_how_far_apart_and_where(console):
    big = wide(ARRAYS["big"])
    noisy = big + 0.01 * big[::-1]
    result = record(console, "diff @big + 0.01 * @big[::-1], @big")
    assert result["max_abs"] == pytest.approx(abs(noisy - big).max(), 1e-5)
    assert result["nmse"] == pytest.approx(((noisy - big) ** 2).sum() / (big**2).sum(), 1e-2)
    cosine = (noisy * big).sum() / np.linalg.norm(noisy) / np.linalg.norm(big)
    assert result["cosine"] == pytest.approx(cosine, abs=1e-9)
    for mask, where in [
        ("[1, 0, 1, 0, 1]", "[:, :, ::2] (all 36)"),
        ("[[0], [0], [1], [1]] * [1, 1, 0, 0, 1]", "[:, 2:, :2|4] (all 18)"),
        ("(@a == max(@a))", "[{}, {}, {}] (all 1)".format(*np.unravel_index(ARRAYS["a"].argmax(), (3, 4, 5)))),
    ]:  # fmt: skip
        assert f"\nwhere: {where}\n" in console.tensor(f"diff @a + {mask}, @a")
    assert "\nwhere: [:, :] (12 of those 16)\n" in console.tensor("diff @m[0] @m[0].T")
    wrong_stride = "diff @big.T, (@big + (@big[0] == @big[0, 700])).T"
    assert "\nwhere: [700, :] (all 1500)\n" in console.tensor(wrong_stride)


def test_every_command_gives_json_with_the_labels_of_its_text(console):
    for line in ["info x", "stats x", "diff x @b[:2, :3]", "show"]:
        labels = [row.split(": ")[0] for row in console.tensor(line).splitlines() if ": " in row]
        assert labels and set(labels) <= set(record(console, line)), line
    assert record(console, "print x") == {
        "dtype": "float32", "shape": [2, 3], "device": "cpu", "marks": [],
        "values": [[0.5, -1.25, 3], [4.1, "nan", 6]],
    }  # fmt: skip
    assert record(console, "stats x")["min"] == {"value": -1.25, "at": [0, 1]}
    assert record(console, "print @top")["values"] == ARRAYS["top"].tolist()
    assert record(console, "snapshot x kept")["size"] == 24
    assert "@kept" in [row["name"] for row in record(console, "snapshot --list")["snapshots"]]
    assert record(console, f"save x {console.saved} --force")["file"] == str(console.saved)
    assert record(console, "plot x")["plot"] in console.tensor("plot x")
    assert record(console, "list") == {"tensors": []} and record(console, "reset") == {}


def test_write(console):
    half, octets = console.operands["h"].split(" ", 1), console.operands["u"].split(" ", 1)
    for (address, flags), subscript, value, expected in [
        (half, "[1]", "[0.1, -0.0, nan, -inf, 65504]", np.float16([0.1, 0, np.nan, -np.inf, 65504])),
        (octets, "[::-1, 1]", "[1, 2, 3, 255]", [1, 2, 3, 255]),
        (octets, "[:2, :2]", "7.0", [[7, 7], [7, 7]]),
    ]:  # fmt: skip
        reply = console.tensor(f"write {address}{subscript}, {value} {flags}")
        assert reply == f"wrote {np.size(expected)} elements"
        assert_gives(console, f"{address}{subscript} {flags}", wide(expected))
    assert console.tensor("write x[:, :2] x[:, :2].T") == "wrote 4 elements"
    assert record(console, "print x")["values"] == [[0.5, 4.1, 3], [-1.25, "nan", 6]]
    assert console.p("x[1][0]") == "-1.25"
    console.tensor("write x[:, :2] x[:, :2].T")

    before = console.tensor(f"print {console.operands['u']}")
    for line, reason in [
        (f"{octets[0]}, 256 {octets[1]}", "uint8 cannot hold the value"),
        (f"{octets[0]}, 1.5 {octets[1]}", "uint8 cannot hold the value"),
        (f"{octets[0]}, [1, 2] {octets[1]}", "a value of shape [2] cannot be broadcast to [4, 5]"),
        (f"{octets[0]}, 1 --shape 2 --strides 0 --dtype uint8", "some of its elements may share"),
        (f"{octets[0]}, 1 --shape 100000000 --dtype uint8", "the memory at"),
        ("x, 1e39", "float32 cannot hold the value"),
        ("x + 1, 0", "expected elements that the program stores"),
        ("@a, 0", "expected elements that the program stores"),
    ]:
        assert console.tensor(f"write {line}").startswith(reason), line
    assert console.tensor(f"print {console.operands['u']}") == before
