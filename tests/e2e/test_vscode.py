"""Panes and the viewer in real VS Code. Each run leaves a screenshot in the build directory."""

import functools
import json
import shutil

import numpy as np
import pytest
from harness import BUILD, ROOT, debuggers, libtorch, packages, pictures
from harness.console import Console
from harness.panes import Mi
from harness.pictures import MAGENTA
from harness.vscode import row_of, stopped_in_vscode, view_tensor, viewer_of, viewer_pane

SAMPLES = "  const at::Tensor samples = at::arange(1e6);"


@pytest.mark.matrix
@pytest.mark.parametrize("name", ["lldb", "gdb-18.1"])
def test_variables_console_and_hover(name, tmp_path):
    build = functools.partial(libtorch.build, "demo.cpp")
    with stopped_in_vscode(tmp_path, debuggers.find(name), build, "return 0;") as page:
        row = functools.partial(row_of, page)

        def expand(name):
            row(".debug-variables", name).locator(".monaco-tl-twistie").click()

        assert (
            "float32[2, 3] [[0.5, -1.25, 3], [4.1, nan, 6]]"
            in row(".debug-variables", "x").text_content()
        )
        sash = page.locator(".part.sidebar").bounding_box()
        page.mouse.move(sash["x"] + sash["width"], 400)
        page.mouse.down()
        page.mouse.move(530, 400)
        page.mouse.up()
        for section in ["Watch", "Call Stack", "Breakpoints"]:
            page.locator(".pane-header", has_text=section).locator("h3").click()
        for name_to_expand in ["x", "[1]"]:
            expand(name_to_expand)
        page.locator(".debug-variables").get_by_text("layer").first.click()
        page.get_by_role("button", name="Clear Console").click()
        assert row(".debug-variables", "[2]").locator(".value").text_content() == "6"

        page.locator(".repl-input-wrapper").click()
        page.keyboard.type("tensor print image[0, ::100, -3:]")
        page.keyboard.press("Enter")
        page.locator(".repl").get_by_text("float32[3, 3] cpu").wait_for()
        page.mouse.move(900, 430)
        page.screenshot(path=BUILD / f"vscode-{name}.png")

        # A hover expands its value unasked, here one of a million elements.
        line = page.locator(".view-line", has_text="samples =").bounding_box()
        character = page.locator(".view-line > span", has_text="samples =").bounding_box()[
            "width"
        ] / len(SAMPLES)
        page.mouse.move(line["x"] + character * (SAMPLES.index("samples") + 3), line["y"] + 8)
        assert row(".debug-hover-widget", "[3]").locator(".value").text_content() == "3"


@pytest.mark.matrix
@pytest.mark.parametrize("name", ["lldb", "gdb-18.1"])
def test_the_viewer(name, tmp_path):
    settings = {"tensorpeek.precision": 3, "tensorpeek.style": "plain\nshell touch injected"}
    with stopped_in_vscode(
        tmp_path, debuggers.find(name), pictures.build, "break: predict", settings=settings
    ) as page:
        variable = functools.partial(row_of, page, ".debug-variables")

        def pin(expression):
            viewer_of(page).locator("#new-pin").fill(expression)
            viewer_of(page).locator("#new-pin").press("Enter")
            return viewer_pane(page, expression)

        def select_frame(function):
            page.locator(".debug-call-stack .stack-frame", has_text=function).first.click()

        def expand_scope(scope):
            row = page.locator(".debug-variables .monaco-list-row", has_text=scope)
            if row.get_attribute("aria-expanded") == "false":
                row.click()

        # It follows the frame: each function has a variable of this name.
        expand_scope("Locals")
        view_tensor(page, variable("weights"))
        weights = viewer_pane(page, "weights")
        assert weights.enter("go-to", "1 1")["readout"].text_content() == "[1, 1] = 4"
        variable("weights").locator(".monaco-tl-twistie").click()
        view_tensor(page, variable("[1]"))
        row = viewer_pane(page, "weights[1]")
        assert row.enter("go-to", "0")["readout"].text_content() == "[0] = 3"
        viewer_of(page).locator(".pin", has_text="weights[1]").locator(".remove").click()
        viewer_of(page).locator(".pin .name").click()
        variable("weights").locator(".monaco-tl-twistie").click()
        select_frame("main")
        weights.wait_for("readout", "[1, 1] = 8")
        assert (
            pin("pointer --shape 2,2").enter("go-to", "0 1")["readout"].text_content()
            == "[0, 1] = 7"
        )
        assert "cannot evaluate 'nothing'" in pin("nothing")["message"].text_content()
        for unwanted in ["nothing", "weights", "pointer"]:
            viewer_of(page).locator(".pin", has_text=unwanted).locator(".remove").click()

        page.locator(".pane-header", has_text="Watch").hover()
        page.get_by_role("button", name="Add Expression").click()
        page.keyboard.type("frame")
        page.keyboard.press("Enter")
        view_tensor(page, row_of(page, ".debug-watch", "frame"))
        frame = viewer_pane(page, "frame")
        x, y = frame.middle()
        assert frame.probe(x + 80, y - 20)[1:] == ([0, 0, 255], [255, 0, 0])
        frame.enter("go-to", "1001, 77, 0").hover(x, y)
        where, values, drawn = frame.probe(x - 130, y + 30)
        assert values == [where[1] // 8, where[0] // 5, 40]
        frame.hover(0, 0)
        assert frame.probe(x - 130, y - 90)[2][0] == 40

        depth = pin("depth").press("n")
        assert depth["readout"].text_content() == "[300, 411] = nan"
        assert (depth.pixels()[..., :3] == MAGENTA).all(2).sum() > 3000
        pin("depth * 2")
        viewer_of(page).locator(".pin", has_text="depth").first.locator(".beside").click()
        viewer_pane(page, "depth").press("ArrowRight")
        viewer_pane(page, "depth * 2").wait_for("readout", "[300, 412] = ")
        viewer_of(page).locator(".pin", has_text="depth * 2").locator(".remove").click()

        page.locator(".view-line").get_by_text("laplacian").first.click()
        page.keyboard.press("Control+Alt+V")
        pattern = viewer_pane(page, "laplacian").pixels()
        dots = np.argwhere((pattern == [204, 204, 204, 255]).all(2))
        dots -= dots.min(0)
        on_diagonal = abs(dots[:, 0] - dots[:, 1]) < 4
        assert on_diagonal.sum() > 300 and 0 < (~on_diagonal).sum() <= 4  # One is in the corner.

        # It follows each stop, keeps its zoom, and marks what has changed.
        select_frame("predict")
        variable("filter").locator(".monaco-tl-twistie").click()
        if name != "lldb":
            target = page.locator(".debug-variables .monaco-list-row", has_text="value")
            target.first.locator(".monaco-tl-twistie").click()
        view_tensor(page, variable("covariance"))
        viewer_of(page).locator(".expression", has_text="covariance").wait_for()
        covariance = viewer_pane(page, viewer_of(page).locator(".expression").text_content())
        covariance.enter("go-to", "2 3").press("c").wait_for("statistics", "from the next stop")
        place = covariance.probe(99, 99)[0]
        covariance.enter("go-to", "2 3")
        page.keyboard.press("F5")
        covariance.wait_for("statistics", "1 changed").wait_for("readout", "[2, 3] = 1")
        assert covariance.probe(99, 99)[0] == place

        # GDB reports this call as a stop, which must not make the viewer look again and again.
        call = pin("ramp() --shape 2,2").enter("go-to", "1 0").wait_for("readout", "[1, 0] = 3")
        assert call.press("n")["readout"].text_content() == "There is no NaN."
        viewer_of(page).locator(".pin", has_text="ramp").locator(".remove").click()
        viewer_of(page).locator(".pin", has_text="covariance").locator(".name").click()

        page.locator(".repl-input-wrapper").click()
        for command in ["tensor write filter.covariance[2, 3], 77", "tensor show precision"]:
            page.keyboard.type(command)
            page.keyboard.press("Enter")
        page.locator(".repl").get_by_text("precision: 3").wait_for()
        covariance.wait_for("statistics", "max: 77")
        assert not list(tmp_path.glob("**/injected"))

        if name != "lldb":
            return

        # The README has this picture.
        page.keyboard.press("Control+J")
        select_frame("main")
        covariance.press("c", "f")
        viewer_of(page).locator(".pin", has_text="depth").locator(".beside").click()
        page.get_by_role("tab", name="Tensors").click()
        page.keyboard.press("F1")
        page.keyboard.type("Toggle Maximize Editor Group")
        page.get_by_role("option", name="Toggle Maximize Editor Group").first.click()
        viewer_of(page).locator("#link").click()
        viewer_pane(page, "depth").press("f").hover(300, 250)
        page.screenshot(path=BUILD / f"viewer-{name}.png")


def from_the_extension(expression):
    packages.apt("nodejs")
    script = f"""const extension = require({json.dumps(str(ROOT / "plugin/vscode/adapters.js"))});
        console.log(JSON.stringify({expression}))"""
    return json.loads(packages.run("node", "-e", script))


@pytest.mark.only("gdb")
def test_questions_over_mi_are_about_the_chosen_frame(any_debugger, tmp_path):
    """This is how the C/C++ extension evaluates a watch."""
    adapter, folder = "extension.adapterFor({type: 'cppdbg'})", tmp_path / "a 'folder'"
    folder.mkdir()
    paths = f"{json.dumps(str(BUILD))}, {json.dumps(str(folder))}"
    with Mi(any_debugger, pictures.build(), "predict", plugin=False) as gdb:
        for command in from_the_extension(f"extension.loadCommands({adapter}, {paths})"):
            gdb.request(command)
        for frame, values in enumerate(["1,2,3,4", "5,6,7,8"]):
            (folder / str(frame)).write_text("tile --values 0,0,0,0 weights")
            request = from_the_extension(f"extension.answerRequest({adapter}, {{}}, '', {frame})")
            gdb.request(f'-var-create --thread 1 --frame {frame} - * "{request["expression"]}"')
            assert json.loads((folder / f"{frame}.json").read_text())["exact"] == values


def test_a_second_copy_of_the_plugin_is_harmless(any_debugger, tmp_path):
    for folder in ["lib", "share"]:
        shutil.copytree(BUILD / folder, tmp_path / folder)
    with Console(any_debugger, pictures.build()) as console:
        console.tensor("set precision 1")
        assert console(any_debugger.load_command.replace(str(BUILD), str(tmp_path))) == ""
        assert console.run_to("predict").p("weights") == console.tensor("print weights")
        assert console.tensor("show precision") == "precision: 1"
