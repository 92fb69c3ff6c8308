"""Pictures of a 4K frame and of an 8192 by 8192 matrix: in real VS Code, as a plot and as a file."""

import statistics
import tempfile
from pathlib import Path

from harness import debuggers, packages, programs
from harness.vscode import stopped_in_vscode, viewer_of

from . import at_fresh_stops, python_in
from .interfaces import buffers_program, each_interface
from .peers import gdb_with_numpy
from .table import Faster, Within

PEER = "GDB, NumPy and Pillow"
PICTURES = {
    "a 4K frame": (
        "octets --shape 2160,3840,3 --dtype uint8",
        "pixels = read(at('octets'), 2160 * 3840 * 3, 'u1').reshape(2160, 3840, 3)",
    ),
    "an 8192² matrix": (
        "floats --shape 8192,8192",
        "a = read(at('floats'), 4 * 8192**2, 'f4').reshape(8192, 8192); low = a.min(); "
        "pixels = ((a - low) * (255 / (a.max() - low))).astype('u1')",
    ),
}
# This runs in the page, and gives the seconds from Enter until the frame after the first paint.
FIRST_PICTURE = """async (input, expression) => {
    document.querySelector(".pin .remove")?.click();
    input.value = expression;
    const start = performance.now();
    input.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
    while (!document.querySelector(".header").textContent) {
        if (document.querySelector(".message").textContent) throw new Error(document.body.innerText);
        await new Promise(requestAnimationFrame);
    }
    return (performance.now() - start) / 1000;
}"""


def peer_times(directory):
    with gdb_with_numpy(buffers_program()) as console:
        python_in(console, f"sys.path.append({str(packages.pypi('pillow==13.0.0'))!r})")
        python_in(console, "from PIL import Image; at = gdb.parse_and_eval")
        save = f"Image.fromarray(pixels).save('{directory}/peer.png', compress_level=1)"
        return {
            name: at_fresh_stops(console, f"python {code}; {save}", 3)
            for name, (_, code) in PICTURES.items()
        }


def first_pictures(name):
    def build(*flags):
        return programs.build("bench_buffers.cpp", "-isystem/usr/include/eigen3", *flags)

    with (
        tempfile.TemporaryDirectory() as directory,
        stopped_in_vscode(Path(directory), debuggers.find(name), build, "break: main") as page,
    ):
        page.locator(".debug-variables .value").first.wait_for()
        page.keyboard.press("F1")
        page.keyboard.type("tensorpeek: Open the Viewer")
        page.get_by_role("option", name="tensorpeek: Open the Viewer").first.click()
        pin = viewer_of(page).locator("#new-pin:focus")
        pin.wait_for()
        return {
            picture: statistics.median(pin.evaluate(FIRST_PICTURE, operand) for _ in range(7))
            for picture, (operand, _) in PICTURES.items()
        }


def rows():
    with tempfile.TemporaryDirectory() as directory:
        peer = peer_times(directory)
        for label, name in [("LLDB, DAP", "lldb"), ("GDB, DAP", "gdb-18.1")]:
            for picture, ours in first_pictures(name).items():
                job = f"{label}: the viewer's first picture of {picture}"
                yield job, ours, PEER, peer[picture], Faster(5)
                yield job, ours, "300 ms", 0.3, Within(1)
        for interface in each_interface(buffers_program()):
            for picture, (operand, _) in PICTURES.items():
                plot = interface.time(f"tensor plot {operand}", 3)
                yield (
                    f"{interface.label}: `plot` of {picture}",
                    plot,
                    PEER,
                    peer[picture],
                    Faster(5),
                )
                if interface.label == "GDB":
                    save = interface.time(f"tensor save {operand} {directory}/a.png --force", 1)
                    yield f"GDB: `save` of {picture} as PNG", save, PEER, peer[picture]
