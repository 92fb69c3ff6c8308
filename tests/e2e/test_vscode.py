"""Panes in real VS Code. Each run leaves a screenshot in the build directory."""

import shutil

import pytest
from harness import BUILD, debuggers, libtorch
from harness.programs import SOURCES
from harness.vscode import stopped_in_vscode

SAMPLES = "  const at::Tensor samples = at::arange(1e6);"


@pytest.mark.matrix
@pytest.mark.parametrize("name", ["lldb", "gdb-18.1"])
def test_variables_console_and_hover(name, tmp_path):
    (tmp_path / "work").mkdir()
    program = libtorch.build("demo.cpp", f"-fdebug-prefix-map={SOURCES}={tmp_path}/work")
    shutil.copy(program.source, tmp_path / "work")

    with stopped_in_vscode(tmp_path, debuggers.find(name), program, "return 0;") as page:

        def row(pane, name):
            return (
                page.locator(f"{pane} .monaco-list-row")
                .filter(has=page.get_by_text(f"{name} =", exact=True))
                .first
            )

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
