"""Real VS Code: code-server on loopback, driven by Playwright in Chromium."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess

from . import BUILD, packages
from .pictures import Pane, chromium
from .programs import SOURCES


def _write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def _set_up(directory, debugger, program, arguments, settings):
    """Neither the adapter nor launch.json says a word of tensorpeek."""
    if debugger.is_lldb:
        adapter = {"type": "lldb-dap", "program": str(debugger.path.with_name("lldb-dap"))}
    else:
        adapter = {"type": "gdb", "program": str(debugger.path), "args": ["-nx", "-q", "-i=dap"]}
    # The marketplace's extensions are out of reach, so a manifest alone registers the adapter.
    contributes = {
        "breakpoints": [{"language": "cpp"}],
        "debuggers": [{"label": "adapter", **adapter}],
    }
    manifest = {
        "name": "adapter",
        "publisher": "test",
        "version": "1.0.0",
        "engines": {"vscode": "*"},
    }
    _write_json(
        directory / "extensions/test.adapter-1.0.0/package.json",
        {**manifest, "contributes": contributes},
    )
    settings = {
        "workbench.startupEditor": "none",
        "workbench.colorTheme": "Default Dark Modern",
        "workbench.secondarySideBar.defaultVisibility": "hidden",
        "chat.disableAIFeatures": True,
        "editor.minimap.enabled": False,
        **settings,
    }
    _write_json(directory / "profile/User/settings.json", settings)
    launch = {
        "name": "Debug",
        "type": adapter["type"],
        "request": "launch",
        "program": str(program.path),
    }

    _write_json(
        directory / "work/.vscode/launch.json", {"configurations": [{**launch, "args": arguments}]}
    )


@contextlib.contextmanager
def _server(directory, plugin):
    binaries = packages.conda("code-server=4.114") / "bin"
    options = ["--bind-addr=127.0.0.1:0", "--auth=none", f"--config={directory}/config.yaml",
               f"--user-data-dir={directory}/profile", f"--extensions-dir={directory}/extensions",
               *(f"--disable-{name}" for name in ["proxy", "telemetry", "update-check", "workspace-trust"])]  # fmt: skip
    environment = {
        "PATH": f"{binaries}:{os.defpath}",
        "HOME": str(directory),
        "EXTENSIONS_GALLERY": "{}",
    }
    if plugin:
        packages.run("cmake", "--build", BUILD, "--target", "vsix")
        install = f"--install-extension={BUILD}/tensorpeek.vsix"
        packages.run(binaries / "code-server", *options, install, env=environment)
    with subprocess.Popen([binaries / "code-server", *options], env=environment, text=True, start_new_session=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:  # fmt: skip
        try:
            yield next(
                found[1]
                for line in server.stdout
                if (found := re.search(r"listening on (http\S+)", line))
            )
        finally:
            os.killpg(server.pid, signal.SIGKILL)


@contextlib.contextmanager
def stopped_in_vscode(
    directory, debugger, build, line_text, arguments=(), plugin=True, settings=None
):
    """Installs the extension, runs the program of `build(*flags)` to the line, and gives the page."""
    program = build(f"-fdebug-prefix-map={SOURCES}={directory}/work")
    (directory / "work").mkdir()
    shutil.copy(program.source, directory / "work")
    _set_up(directory, debugger, program, arguments, settings or {})
    with _server(directory, plugin) as url, chromium() as browser:
        from playwright.sync_api import TimeoutError

        page = browser.new_page(viewport={"width": 1440, "height": 800})
        page.set_default_timeout(45_000)
        page.goto(f"{url}?folder={directory}/work")
        page.get_by_role("treeitem", name=program.source.name).click()
        page.locator(".view-line").first.click()
        lines = program.source.read_text().splitlines()
        page.keyboard.press("Control+G")
        page.keyboard.type(str(next(n for n, line in enumerate(lines, 1) if line_text in line)))
        page.keyboard.press("Enter")
        for _ in range(30):  # F9 does nothing until the extension host is up
            page.keyboard.press("F9")
            with contextlib.suppress(TimeoutError):
                page.wait_for_selector(".codicon-debug-breakpoint", timeout=3000)
                break
        page.keyboard.press("F5")
        try:
            yield page
        finally:
            page.screenshot(path=BUILD / f"vscode-{debugger.name}-last.png")
        page.keyboard.press("Shift+F5")
        page.locator(".debug-toolbar").wait_for(state="hidden")


def row_of(page, pane, name):
    rows = page.locator(f"{pane} .monaco-list-row")
    return rows.filter(has=page.get_by_text(f"{name} =", exact=True)).first


def view_tensor(page, row):
    row.click(button="right")
    page.get_by_role("menuitem", name="View Tensor").hover()
    page.keyboard.press("Enter")


def viewer_of(page):
    return page.frame_locator("iframe.webview").frame_locator("#active-frame")


def viewer_pane(page, expression):
    viewer = viewer_of(page)
    name = viewer.locator(".expression").filter(has_text=re.compile(f"^{re.escape(expression)}$"))
    return Pane(page, viewer.locator(".pane").filter(has=name)).settle()
