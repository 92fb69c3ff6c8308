"""What `plot`, a .png and the viewer's tiles make of data that is hard to draw."""

import json
import re
import sys

import numpy as np
import pytest
from harness import packages, pictures
from harness.arena import Arena, QuietConsole
from harness.files import read_png
from harness.pictures import BLUE, MAGENTA, YELLOW, array_in, in_cells

ARENA = Arena()
RANDOM = np.random.default_rng(3)
RAMP = np.tile(np.linspace(0, 10, 640, dtype="f4"), (480, 1))
HOLES = np.where(RANDOM.random(RAMP.shape) < 0.01, np.nan, RAMP).astype("f4")
HOLES[:100, :100] = np.nan
SPIKED = RAMP.copy()
SPIKED[100, 100] = 1e9
WAVE = np.sin(np.linspace(0, 6, 5000))
WAVE[9] = 1e9
NOISE = RANDOM.standard_normal((1100, 1301)).astype("f4")
NOISE[7, 1300], NOISE[1099, 0] = np.nan, np.inf
BYTES = RANDOM.integers(0, 256, (1050, 1200, 3), "u1")
STACK = RANDOM.standard_normal((2, 5, 9, 7))
ARRAYS = {
    "ramp": ARENA.add(RAMP), "holes": ARENA.add(HOLES), "spiked": ARENA.add(SPIKED), "wave": ARENA.add(WAVE),
    "mask": ARENA.add((RAMP > 5).astype("u1")), "noise": ARENA.add(NOISE), "stack": ARENA.add(STACK),
    "transposed": ARENA.add(NOISE, lambda a: a.T), "reversed": ARENA.add(NOISE, lambda a: a[::-1, ::-1]),
    "hwc": ARENA.add(BYTES), "chw": ARENA.add(BYTES.transpose(2, 0, 1)),
    "hwc of chw": ARENA.add(BYTES.transpose(2, 0, 1), lambda a: a.transpose(1, 2, 0)),
    "tall": ARENA.add(RANDOM.standard_normal((70_001, 3))),
    "long": ARENA.add(RANDOM.integers(-(2**40), 2**40, 50_001)),
    "huge integers": ARENA.add(2**62 + np.arange(3)), "flat": ARENA.add(np.full((301, 503), 0.1)),
    "huge doubles": ARENA.add(np.tile([[-1.7e308], [1.7e308]], 300).repeat(100, 0)),
    "nv12": ARENA.add(BYTES[:, :, 0]), "masked": ARENA.add(np.where(RAMP > 5, -1e9, RAMP)),
    "bright": ARENA.add(np.dstack([5 * RAMP] * 3 + [np.ones_like(RAMP)])),
    "thin": ARENA.add((np.indices((2048, 2048))[0] % 256 == 0).astype("u1")),
}  # fmt: skip


@pytest.fixture(scope="module")
def console(debugger, tmp_path_factory):
    with ARENA.live(debugger, tmp_path_factory.mktemp("arena")) as console:
        yield console


@pytest.fixture(scope="module")
def program(debugger):
    with QuietConsole(debugger, pictures.build()) as console:
        yield console.run_to("predict").select_frame("main")


def plot(console, name, flags=""):
    return console.tensor(f"plot {ARRAYS[name][1]} {flags}")


def drawn(text):
    return [line.split("|")[1] for line in text.splitlines() if re.match(r" *\d* \|", line)]


def tile(console, name, flags=""):
    return json.loads(
        console.tensor(f"tile {ARRAYS[name][1] if name in ARRAYS else name} --json {flags}")
    )


def test_holes_do_not_hide_the_picture(console):
    text = plot(console, "holes")
    assert drawn(text)[0].startswith("NNNN") and drawn(text)[-1] == drawn(plot(console, "ramp"))[-1]
    assert text.endswith(f"N: is mostly nan; there are {np.isnan(HOLES).sum()} nan in all")


def test_an_outlier_does_not_flatten_the_rest(console, tmp_path):
    text = plot(console, "spiked")
    assert drawn(text)[-1] == drawn(plot(console, "ramp"))[-1] and "from 0 to 1e+09" in text
    line = plot(console, "wave").splitlines()
    assert line[1].startswith(" 1 |") and line[-1] == "elements run from -1 to 1e+09"
    assert console.tensor(f"save {ARRAYS['spiked'][1]} {tmp_path}/a.png").endswith(
        "as a heat map from 0 (blue) to 10 (yellow); elements run from 0 to 1e+09"
    )
    assert read_png(tmp_path / "a.png")[100, [0, 100, -1]].tolist() == [BLUE, YELLOW, YELLOW]


def test_a_mask_is_black_and_white(console, tmp_path):
    console.tensor(f"save {ARRAYS['mask'][1]} {tmp_path}/a.png")
    np.testing.assert_array_equal(read_png(tmp_path / "a.png").squeeze(), 255 * (RAMP > 5))


def test_a_thin_mask_is_not_rounded_away(console):
    assert array_in(tile(console, "thin")["overview"]).max() == 0.25


def test_a_masking_value_is_an_outlier(console):
    assert tile(console, "masked")["range"] == [0, pytest.approx(5, abs=0.02)]


def test_alpha_has_its_own_scale(console, tmp_path):
    console.tensor(f"save {ARRAYS['bright'][1]} {tmp_path}/a.png")
    assert (read_png(tmp_path / "a.png")[..., 3] == 255).all()


def test_the_ends_of_what_numbers_hold(console):
    assert len(set("".join(drawn(plot(console, "flat"))))) == 1
    assert [set(row) for row in drawn(plot(console, "huge doubles"))[::17]] == [{" "}, {"@"}]
    rows = plot(console, "huge integers", "--height 3").splitlines()[1:4]
    assert [row.index("*") - row.index("|") for row in rows] == [9, 5, 1]


def test_range_and_channel(console, tmp_path):
    assert "scale: 20 | .:-=+*#%@| 30" in plot(console, "ramp", "--range 20,30")
    assert set("".join(drawn(plot(console, "ramp", "--range=-2,-1")))) == {"@"}
    for name in ["hwc", "chw"]:
        console.tensor(f"save {ARRAYS[name][1]} {tmp_path}/{name}.png --channel 1 --range 0,51")
        expected = np.minimum(5 * BYTES[..., 1].astype(int), 255)
        np.testing.assert_array_equal(read_png(tmp_path / f"{name}.png").squeeze(), expected)


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("plot x --range 3,1", "--range takes two finite numbers that rise, such as -1,1, found '3,1'"),
        ("plot x --range 0,inf", "--range takes two finite numbers that rise, such as -1,1, found '0,inf'"),
        ("plot x --channel 0", "--channel takes a tensor with three axes, found float32[2, 3]"),
        ("plot vast --shape 5,6,2 --channel 2", "--channel takes 0 to 1 for axis 2, found 2"),
        ("save x a.npy --range 0,1", "--range is for a .png or .html file, found 'a.npy'"),
        ("tile x", "a tile is data for a viewer: add --json, or use 'tensor plot'"),
        ("tile x --json --values 0,0,1,0", "the picture has no tile 1,0 in panel 0"),
        ("tile x --json --cells 0,0,0,0", "the picture has no tiles at level 0"),
        ("tile vast --shape 40000,40000 --json",
         "the picture has 1600000000 elements, and the viewer's limit is 1073741824: add a subscript such as [::8, ::8]"),
    ],
)  # fmt: skip
def test_mistakes(console, line, error):
    assert console.tensor(line) == error


def assert_shows(answer, picture, steps):
    cells = in_cells(np.where(np.isinf(picture), np.nan, picture), steps)
    counts = (~np.isnan(cells)).sum((1, 3))
    means = np.nansum(cells, (1, 3)) / np.where(counts, counts, np.nan)
    np.testing.assert_allclose(array_in(answer), means, atol=0.5 if picture.dtype == "u1" else 1e-6)
    marks = sum(mark * (in_cells(test(picture), steps) == 1).any((1, 3)) for mark, test in [(1, np.isnan), (2, np.isinf)])  # fmt: skip
    np.testing.assert_array_equal(array_in(answer, "marks") if "marks" in answer else 0, marks)


@pytest.mark.parametrize(
    "name", ["noise", "transposed", "reversed", "hwc", "chw", "hwc of chw", "tall"]
)
def test_tiles_are_means_at_each_level(console, name):
    array = ARRAYS[name][0]
    picture = array.transpose(1, 2, 0) if name == "chw" else np.atleast_3d(array)
    scene = tile(console, name)
    assert len(scene["steps"]) > 1
    assert_shows(scene["overview"], picture, scene["steps"][-1])
    for level, steps in enumerate(scene["steps"][:-1]):
        spans = np.multiply(scene["tile_size"], steps)
        row, column = (np.array(picture.shape[:2]) - 1) // spans
        last = tile(console, name, f"--cells {level},0,{row},{column}")
        assert_shows(last, picture[row * spans[0] :, column * spans[1] :], steps)


def test_values_read_back_exactly(console):
    block = tile(console, "transposed", "--values 0,0,20,0")
    values = np.array(block["exact"].split(","), "f4").reshape(block["shape"][:2])
    np.testing.assert_array_equal(values, NOISE.T[1280:, :64], strict=True)
    assert tile(console, "x", "--values 0,0,0,0 --precision 1")["brief"] == "0.5,-1.2,3,4.1,nan,6"
    assert tile(console, "transposed", "--first-nan") == {"at": [1300, 7]}


def test_other_axes_and_grids(console):
    scene = tile(console, "stack", "--at 1,99,0,0")
    assert (scene["form"], scene["at"]) == ("matrix", [1, 4, 0, 0])
    assert_shows(scene["overview"], STACK[1, 4, ..., None], [1, 1])
    grid = tile(console, "stack", "--form grid_chw --at 1,0,0,0")
    assert_shows(grid["overview"], STACK[1].transpose(1, 2, 0), [1, 1])
    assert_shows(
        tile(console, "chw", "--form grid_chw --cells 0,2,1,1"),
        BYTES[512:1024, 512:1024, 2:],
        [1, 1],
    )


def test_a_line_has_the_extremes_of_each_cell(console):
    scene = tile(console, "long")
    cells = in_cells(ARRAYS["long"][0][None, :, None], scene["steps"][-1])
    np.testing.assert_array_equal(array_in(scene["overview"]), np.nanmin(cells, (1, 3)))
    np.testing.assert_array_equal(array_in(scene["overview"], "highs"), np.nanmax(cells, (1, 3)))


def test_points_are_rows_and_never_means(console):
    scene = tile(console, "vast[:900000] + 1 --shape 900000,3", "--form points")
    assert scene["steps"] == [[7, 1]] and (array_in(scene["overview"]) == 1).all()
    points = array_in(tile(console, "tall", "--form points")["overview"])
    np.testing.assert_array_equal(points[..., 0], ARRAYS["tall"][0])


def test_nv12_has_the_chroma_of_each_pixel(console):
    luma, chroma = BYTES[:700, :, 0], BYTES[700:, :, 0].reshape(350, 600, 2)
    picture = np.dstack([luma, chroma.repeat(2, 0).repeat(2, 1)])
    scene = tile(console, "nv12", "--form nv12")
    assert_shows(scene["overview"], picture, scene["steps"][-1])
    assert_shows(tile(console, "nv12", "--form nv12 --cells 0,0,1,2"), picture[512:, 1024:], [1, 1])


def test_a_large_sparse_matrix_shows_its_pattern(program, tmp_path):
    rows = drawn(program.tensor("plot laplacian --linewidth 46"))
    assert rows[0].endswith("@") and [len(row) - len(row.lstrip()) for row in rows[1::8]] == [
        2,
        18,
        34,
    ]
    assert "; a pixel is 49 rows and columns" in program.tensor(f"save laplacian {tmp_path}/a.png")
    filled = (read_png(tmp_path / "a.png") != 255).any(2)
    assert filled.diagonal().all() and filled[0, -1] and filled.sum() == 3 * len(filled) - 1
    near = tile(program, "laplacian.T", "--cells 0,0,0,0")
    assert (array_in(near, "marks")[:3, :3, 0] == 0).tolist() == [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    assert array_in(near)[1, :3, 0].tolist() == [-1, 2, -1]


def test_a_frame_is_saved_in_its_own_colours(program, tmp_path):
    program.tensor(f"save frame {tmp_path}/a.png")
    assert read_png(tmp_path / "a.png")[[400, 1079], [1300, 1919]].tolist() == [
        [255, 0, 0],
        [40, 215, 239],
    ]
    program.tensor(f"save frame[:, :, ::-1] {tmp_path}/rgb.png")
    assert read_png(tmp_path / "rgb.png")[400, 1300].tolist() == [255, 0, 0]
    program.tensor(f"save depth {tmp_path}/b.png")
    assert read_png(tmp_path / "b.png")[300, 411].tolist() == MAGENTA


def test_changes_are_since_the_last_stop_in_the_same_function(program):
    def changes(name):
        return tile(program, name, "--changes")["overview"]

    assert "changed" not in changes("depth") and "changed" not in changes("filter.covariance")
    program("continue")
    program.select_frame("main")
    assert changes("depth")["changed_count"] == 0  # Its NaN is still a NaN.
    for _ in range(2):
        assert np.argwhere(array_in(changes("filter.covariance"), "changed")).tolist() == [
            [2, 3, 0]
        ]
    changes("weights")
    program("continue")
    assert "changed" not in changes("weights")
    program.select_frame("main")


def test_a_question_in_a_file(console, tmp_path):
    questions = {
        "good": "find x nan\r\n",
        "bad": "print x[9]",
        "endless": f"answer {tmp_path}/endless",
    }
    answers = {}
    for name, question in questions.items():
        (tmp_path / f"{name} one").write_text(question)
        assert console.tensor(f'answer "{tmp_path}/{name} one"') == ""
        answers[name] = json.loads((tmp_path / f"{name} one.json").read_text())
    assert answers["good"] == json.loads(console.tensor("find x nan --json"))
    assert answers["bad"] == {"error": console.tensor("print x[9]")}
    assert answers["endless"] == {"error": "a question cannot be another 'answer'"}


@pytest.mark.full
def test_matrix_market_files_are_read_by_scipy(program, tmp_path):
    sys.path.append(str(packages.pypi("scipy==1.15.3")))
    from scipy.io import mmread

    def saved(expression):
        program.tensor(f"save {expression} {tmp_path}/a.mtx --force")
        return mmread(tmp_path / "a.mtx").tocsr()

    laplacian = saved("laplacian")
    assert laplacian.nnz == 299_999 and laplacian[0, [0, 1, 2, -1]].toarray().tolist() == [
        [2, -1, 0, 5]
    ]
    assert saved("weights.T").toarray().tolist() == [[5, 7], [6, 8]]
    assert saved("weights > 6").toarray().tolist() == [[0, 0], [1, 1]]
    assert saved("weights.astype(complex128) / 3")[0, 0] == 5 / 3


def test_changes_of_a_sparse_matrix_that_would_not_fit_as_a_dense_one(program):
    assert "changed" not in tile(program, "laplacian", "--changes")["overview"]
    program("continue")
    program.select_frame("main")
    assert tile(program, "laplacian", "--changes")["overview"]["changed_count"] == 0
