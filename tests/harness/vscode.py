"""Real VS Code: code-server on loopback, driven by Playwright in Chromium."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys

from . import BUILD, libtorch, packages
from .programs import SOURCES


def _write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def _set_up(directory, debugger, program, arguments, plugin):
    load = [debugger.load_command] if plugin else []
    if debugger.is_lldb:
        adapter = {"program": str(debugger.path.with_name("lldb-dap"))}
    else:
        adapter = {
            "program": str(debugger.path),
            "args": ["-nx", "-q", "-i=dap", *(f"-iex={line}" for line in load)],
        }
    # The marketplace's extensions are out of reach, so a manifest alone registers the adapter.
    contributes = {
        "breakpoints": [{"language": "cpp"}],
        "debuggers": [{"type": "adapter", "label": "adapter", **adapter}],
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
    }
    _write_json(directory / "profile/User/settings.json", settings)
    launch = {"name": "Debug", "type": "adapter", "request": "launch", "program": str(program.path)}
    _write_json(
        directory / "work/.vscode/launch.json",
        {"configurations": [{**launch, "args": arguments, "initCommands": load}]},
    )


@contextlib.contextmanager
def _server(directory):
    binaries = packages.conda("code-server=4.114") / "bin"
    options = ["--bind-addr=127.0.0.1:0", "--auth=none", f"--config={directory}/config.yaml",
               f"--user-data-dir={directory}/profile", f"--extensions-dir={directory}/extensions",
               *(f"--disable-{name}" for name in ["proxy", "telemetry", "update-check", "workspace-trust"])]  # fmt: skip
    environment = {
        "PATH": f"{binaries}:{os.defpath}",
        "HOME": str(directory),
        "EXTENSIONS_GALLERY": "{}",
    }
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
def stopped_in_vscode(directory, debugger, source, line_text, arguments=(), plugin=True):
    """Builds a libtorch program, runs it to the line, and gives the page."""
    (directory / "work").mkdir()
    program = libtorch.build(source, f"-fdebug-prefix-map={SOURCES}={directory}/work")
    shutil.copy(program.source, directory / "work")
    packages.apt("chromium", "fonts-dejavu-core")
    sys.path.append(str(packages.pypi("playwright==1.66.1", dependencies=True)))
    from playwright.sync_api import TimeoutError, sync_playwright

    _set_up(directory, debugger, program, arguments, plugin)
    with _server(directory) as url, sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path="/usr/bin/chromium", args=[only_loopback]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 760})
        page.set_default_timeout(30_000)
        page.goto(f"{url}?folder={directory}/work")
        page.get_by_role("treeitem", name=program.source.name).click()
        page.get_by_text(line_text).click()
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
        browser.close()
