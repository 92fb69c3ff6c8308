"""The program of pictures, what the viewer should make of arrays, and a browser to see it in."""

import base64
import contextlib
import io
import sys

import numpy as np

from . import packages, programs
from .files import read_png

BLUE, YELLOW, MAGENTA = [16, 16, 80], [255, 235, 50], [255, 0, 255]


def build(*flags):
    packages.apt("libopencv-core-dev")
    includes = ["-isystem/usr/include/opencv4", "-isystem/usr/include/eigen3"]
    return programs.build("pictures.cpp", *includes, *flags, "-lopencv_core")


def array_in(tile, key="cells"):
    dtype = tile["type"] if key in ("cells", "highs") else "uint8"
    flat = np.frombuffer(base64.b64decode(tile[key]), dtype)
    return flat.reshape(tile["rows"], tile["columns"], -1)


def in_cells(picture, steps):
    """A picture of [rows, columns, channels], as [row, step, column, step, channel], padded with NaN."""
    padding = [(0, -size % step) for size, step in zip(picture.shape, [*steps, 1], strict=True)]
    padded = np.pad(picture.astype("f8"), padding, constant_values=np.nan)
    return padded.reshape(-1, steps[0], padded.shape[1] // steps[1], steps[1], padded.shape[2])


@contextlib.contextmanager
def chromium():
    """It can reach only this machine."""
    packages.apt("chromium", "fonts-dejavu-core")
    sys.path.append(str(packages.pypi("playwright==1.66.1", dependencies=True)))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path="/usr/bin/chromium", args=[only_loopback]
        )
        yield browser
        browser.close()


class Pane:
    """One pane of the viewer, through what is on the screen."""

    def __init__(self, page, element):
        self.page, self.element = page, element
        self.canvas = element.locator(".picture")

    def __getitem__(self, name):
        return self.element.locator(f".{name}")

    def settle(self):
        """Waits until it has had nothing to fetch for a few frames."""
        self.element.evaluate("""async (pane) => {
            for (let calm = 0; calm < 4; calm = pane.ariaBusy === "false" ? calm + 1 : 0)
                await new Promise(requestAnimationFrame);
        }""")
        return self

    def wait_for(self, name, text):
        self[name].filter(has_text=text).wait_for()
        return self.settle()

    def press(self, *keys):
        for key in keys:
            self.canvas.press(key)
        return self.settle()

    def enter(self, name, text):
        self[name].fill(text)
        self[name].press("Enter")
        return self.settle()

    def choose(self, name, value):
        self[name].select_option(value)
        return self.settle()

    def pixels(self):
        """The canvas's own pixels, as RGBA."""
        url = self.settle().canvas.evaluate("(canvas) => canvas.toDataURL()")
        return read_png(io.BytesIO(base64.b64decode(url.partition(",")[2])))

    def hover(self, x, y):
        """Gives the readout at a pixel of the canvas."""
        self.canvas.hover(position={"x": float(x), "y": float(y)})
        return self.settle()["readout"].text_content()

    def probe(self, x, y):
        """Gives the index under a pixel, its values, and the colour that it had before the hover."""
        colour = self.pixels()[int(y), int(x), :3].tolist()
        index, _, values = self.hover(x, y).partition(" = ")
        parts = index.strip("[]").split(", ")
        where = tuple(slice(None) if part == ":" else int(part) for part in parts)
        return where, [float(value) for value in values.split(", ")], colour

    def middle(self):
        box = self.canvas.bounding_box()
        return box["width"] // 2, box["height"] // 2
