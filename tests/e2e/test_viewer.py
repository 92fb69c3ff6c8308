"""The viewer as `tensor save` writes it, in Chromium, with its pixels checked against the data."""

import numpy as np
import pytest
from harness import BUILD, debuggers, pictures
from harness.arena import Arena
from harness.pictures import BLUE, MAGENTA, YELLOW, Pane

ARENA = Arena()
RANDOM = np.random.default_rng(5)
ROWS, COLUMNS = np.mgrid[:1100, :1500]
STEPS = (COLUMNS // 500 + ROWS * 1e-7).astype("f4")
STEPS[900, 77] = np.nan
PHOTO = np.dstack(
    [ROWS[:300, :400] // 2, COLUMNS[:300, :400] // 2, 0 * ROWS[:300, :400] + 9]
).astype("u1")
STACK = np.arange(2 * 6, dtype="i8").reshape(2, 6, 1, 1) + np.zeros((20, 30), "i8")
ANGLES = np.linspace(0, 12, 400)
NV12 = np.concatenate([np.full((40, 60), 81), np.tile([90, 240], (20, 30))]).astype("u1")
OPERANDS = {
    name: ARENA.add(array)[1]
    for name, array in {
        "strewn": np.where(RANDOM.random((1000, 1000)) < 7e-4, np.nan, 0).astype("f2"),
        "speckled": np.where((ROWS | COLUMNS) % 2, 0, np.nan).astype("f2"),
        "tiny": np.array([[0, 5e-309, 1e-308]]), "vast": np.array([[-1.7e308, 0, 1.7e308]]),
        "steps": STEPS, "photo": PHOTO, "stack": STACK, "nv12": NV12, "wave": np.sin(np.arange(20_000) / 900),
        "flow": np.dstack([np.sign(COLUMNS[:40, :60] - 29.5), np.zeros((40, 60))]),
        "circle": np.stack([np.cos(ANGLES), np.sin(ANGLES)], 1),
        "helix": np.stack([np.cos(ANGLES), np.sin(ANGLES), ANGLES / 6]),
    }.items()
}  # fmt: skip


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    with ARENA.live(debuggers.find("gdb"), tmp_path_factory.mktemp("arena")) as console:
        yield console


@pytest.fixture(scope="module")
def browser():
    with pictures.chromium() as browser:
        yield browser


@pytest.fixture
def view(console, browser, tmp_path, request):
    page = browser.new_page(viewport={"width": 800, "height": 620}, offline=True)
    page.set_default_timeout(120_000)
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda sent: sent.url.startswith("file:") or problems.append(sent.url))

    def view(name, flags=""):
        reply = console.tensor(f"save {OPERANDS.get(name, name)} {tmp_path}/a.html --force {flags}")
        assert reply.startswith("saved "), reply
        page.goto(f"file://{tmp_path}/a.html")
        return Pane(page, page.locator(".pane")).settle()

    yield view
    page.screenshot(path=BUILD / f"viewer-{request.node.name}.png")
    page.close()
    assert not problems


def test_from_afar_and_from_near(view):
    pane = view("steps")
    assert pane["header"].text_content() == "float32[1100, 1500] cpu"
    x, y = pane.middle()
    for offset, colour in [(-200, BLUE), (250, YELLOW)]:
        where, values, drawn = pane.probe(x + offset, y)
        assert np.float32(values) == STEPS[where] and drawn == colour
    assert (pane.pixels()[..., :3] == MAGENTA).all(2).sum() >= 16  # One element, but easy to see.

    assert pane.press("n")["readout"].text_content() == "[900, 77] = nan"
    assert (pane.pixels()[..., :3] == MAGENTA).all(2).sum() > 3000
    assert pane.press("ArrowRight", "ArrowUp")["readout"].text_content() == "[899, 78] = 8.99e-05"
    assert (pane.pixels()[..., :3] > 200).all(2).sum() > 1000  # The values are written in white.
    assert "within [1100, 1500]" in pane.enter("go-to", "5000, 1")["readout"].text_content()
    assert (
        pane.enter("go-to", "[-1, -1]")["readout"]
        .text_content()
        .startswith("[1099, 1499] = 2.0001")
    )


def test_many_nans_stay_in_sight(view):
    assert (view("strewn").pixels()[..., :3] == MAGENTA).all(2).sum() > 2000
    pane = view("speckled")
    red, green, blue = pane.probe(*pane.middle())[2]
    assert min(red, blue) > green + 50


@pytest.mark.parametrize("name", ["tiny", "vast"])
def test_the_ends_of_the_range_of_doubles(view, name):
    pane = view(name)
    x, y = pane.middle()
    low, middle, high = (pane.probe(x + right, y - 20)[2] for right in (-150, 20, 200))
    assert (low, high) == (BLUE, YELLOW) and middle == pytest.approx([25, 150, 145], abs=2)


def test_a_range_by_hand(view):
    pane = view("x", "--range 0,3")
    assert [pane[end].input_value() for end in ["low", "high"]] == ["0", "3"]
    x, y = pane.middle()
    assert pane.probe(x + 150, y - 45) == ((0, 2), [3], YELLOW)
    pane.enter("high", "9").enter("low", "3")
    assert pane.probe(x + 150, y - 45) == ((0, 2), [3], BLUE)
    pane["auto"].click()
    assert pane.settle()["high"].input_value() == "6"


def test_colours_of_an_image(view):
    pane = view("photo")
    where, values, drawn = pane.probe(*pane.middle())
    assert values == drawn == PHOTO[where].tolist()
    pane.hover(0, 0)
    assert pane.choose("colouring", "bgr").probe(*pane.middle())[2] == values[::-1]


def test_sliders_and_the_grid(view):
    pane = view("stack")
    pane["slider input"].first.fill("1")
    assert pane.press("PageDown", "PageDown").probe(*pane.middle())[:2] == ((1, 2, 9, 14), [8])
    pane.choose("form", "grid_chw")
    x, y = pane.middle()
    corners = [pane.probe(x + right, y + down) for right, down in [(-90, -150), (90, 150)]]
    assert [(where[:2], values, drawn) for where, values, drawn in corners] == [((1, 0), [6], BLUE), ((1, 5), [11], YELLOW)]  # fmt: skip


def test_flow(view):
    pane = view("flow")
    x, y = pane.middle()
    assert [pane.probe(x + right, y)[1:] for right in (99, -99)] == [([1, 0], [255, 0, 0]), ([-1, 0], [0, 255, 255])]  # fmt: skip


def test_nv12(view):
    pane = view("nv12").choose("form", "nv12")
    np.testing.assert_allclose(pane.probe(*pane.middle())[2], [255, 0, 0], atol=2)  # BT.601's red


def test_a_line(view):
    pane = view("wave")
    inked = (pane.pixels()[..., 2].astype(int) - pane.pixels()[..., 0] > 100).astype(float)
    heights = {}
    for x in range(100, 700, 100):
        (index,), (value,), _ = pane.probe(x, 200)
        assert value == np.sin(index / 900)
        heights[value] = np.average(np.arange(len(inked)), weights=inked[:, x])
    assert np.corrcoef(list(heights), list(heights.values()))[0, 1] < -0.999


@pytest.mark.parametrize("name", ["circle", "helix"])
def test_points(view, name):
    pane = view(name).choose("form", "points")
    before = pane.pixels()
    y, x = np.argwhere(before[..., 2].astype(int) - before[..., 0] > 100)[0]
    _, values, _ = pane.probe(x, y)
    assert np.hypot(*values[:2]) == pytest.approx(1) and values[-1] > 0.95  # The top point is high.


def test_text_from_the_user_stays_text(view):
    name = 'x[:, :1 + 0 * sizeof("</script><img/src=a>")]'
    pane = view(name)
    assert pane["expression"].text_content() == name and pane.page.locator("img").count() == 0


def test_limits(console, tmp_path):
    assert console.tensor(f"save vast --shape 3000,3000 {tmp_path}/a.html") == (
        "the tensor has 34.3 MiB, and the limit for a page is 32.0 MiB: add a subscript such as [::2, ::2], or save it as .png"
    )
    assert console.tensor(f"save vast --shape 5000,5,5 {tmp_path}/a.html") == (
        "the tensor has 5000 pictures, and the limit for a page is 4096: add a subscript such as [0]"
    )
