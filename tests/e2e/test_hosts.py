"""Loading the plugin, and what is particular to one debugger."""

import dataclasses
import os
import re
import time

import pytest
from harness import BUILD, debuggers, packages, programs
from harness.console import Console

ROW = "[ 0.,  1.,  2.,  3.,  4.,  5.]"


def buffers():
    return programs.build("buffers.cpp")


def batch(debugger, *commands, home=None):
    option, start = ("-o", ["-b"]) if debugger.is_lldb else ("-ex", ["-batch"])
    commands = [f"b {buffers().location('main')}", "run", *commands]
    environment = {**debugger.environment, **({"HOME": str(home)} if home else {})}
    return packages.run(
        debugger.path,
        *start,
        *(w for c in commands for w in (option, c)),
        buffers().path,
        env=environment,
    )


def test_the_installed_tree_can_be_moved_and_loaded_from_an_init_file(debugger, tmp_path):
    packages.run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    tree = (tmp_path / "first").rename(tmp_path / "it's moved")
    (tmp_path / ".lldbinit").write_text(
        f'plugin load "{tree}/lib/tensorpeek/libtensorpeek.so"\r\ntensor set linewidth 20\r\n'
    )
    (tmp_path / ".gdbinit").write_text(
        f"source {tree}/share/tensorpeek/tensorpeek_gdb.py\r\nset print linewidth 20\r\n"
    )
    assert "[[ 0.,  1.,  2.,\n   3.,  4.,  5.],\n" in batch(debugger, "p matrix", home=tmp_path)


@pytest.mark.parametrize(
    "library, exported",
    [
        ("libtensorpeek.so", "_ZN4lldb16PluginInitializeENS_10SBDebuggerE"),
        ("libtensorpeek_host.so", r"tensorpeek_(start|python_\w+)"),
        ("tensorpeek_host/core.abi3.so", "PyInit_core"),
    ],
)
def test_libraries_export_only_entry_points_and_link_no_debugger(library, exported):
    path = BUILD / "lib/tensorpeek" / library
    names = packages.run("nm", "-Dj", "--defined-only", path).split()
    assert names and all(re.fullmatch(exported, name) for name in names)
    assert not re.search("NEEDED.*(lldb|python)", packages.run("readelf", "-d", path))


def test_optimized_code(debugger):
    with Console(debugger, programs.build("optimized.cpp", "-O2")) as console:
        assert console.run_to("work").p("tensor") == "float32[2] cpu\n[1., 2.]"
        assert re.search("optimized out|not available", console("p gone"))
        assert console.tensor("print gone") == "gone: optimized out"
        assert "float32" not in console("p partial")


def test_commands_with_no_program(debugger):
    with Console(debugger) as console:
        assert console.tensor("show linewidth") == "linewidth: 80"
        assert console.tensor("print x").startswith("cannot evaluate 'x': ")


def test_a_mistyped_command(any_debugger):
    with Console(any_debugger) as console:
        assert re.search(r"pirnt.*tensor|tensor.*pirnt", console.tensor("pirnt x"))
        for line in ["tensor pirnt x", "tensor s x", "tensor", "help tensor", "help tensor print"]:
            assert "_tensor" not in console(line), line
        assert "Example: tensor print" in console("help tensor print")


@pytest.mark.only("lldb")
@pytest.mark.parametrize("language", ["python", "none"])
def test_lldb_help_is_that_of_a_command_group(any_debugger, language):
    with Console(any_debugger, None, "--script-language", language) as console:
        group, command = console("help tensor"), console("help tensor print")
    assert "abbreviation" not in group + command
    listing = group.partition("supported:\n\n")[2].partition("\n\n")[0].splitlines()
    assert any(re.match(" +print +-- Print a tensor", line) for line in listing)
    assert all(re.match(r" +\w+ +-- | {18}\S", line) for line in listing), group
    assert command.count("tensor print T [--OPTION VALUE]...") == 1
    assert "<none>" not in command


def test_loading_twice(any_debugger):
    with Console(any_debugger, buffers()) as console:
        console.run_to("main").tensor("set precision 2")
        console.tensor("snapshot matrix before")
        shown = console.p("matrix")
        assert console(any_debugger.load_command) in ("", "error: plugin already loaded")
        assert console.p("matrix") == console.tensor("print @before") == shown
        assert console.tensor("show precision") == "precision: 2"


def test_tab_completes(any_debugger, tmp_path):
    """In a real terminal."""
    tmux = ["tmux", "-S", tmp_path / "socket", "-f", os.devnull]
    option, no_init = ("-o", "-x") if any_debugger.is_lldb else ("-ex", "-nx")
    commands = [any_debugger.load_command, f"b {buffers().location('main')}", "run"]
    words = [
        any_debugger.path,
        no_init,
        *(w for c in commands for w in (option, c)),
        buffers().path,
    ]

    def wait_for(text):
        deadline = time.monotonic() + 60
        while text not in (screen := packages.run(*tmux, "capture-pane", "-p")):
            assert time.monotonic() < deadline, screen

    completions = {"tensor pri": "tensor print"}
    if not any_debugger.is_lldb or any_debugger.version >= 17:
        completions |= {
            "tensor set linew": "tensor set linewidth",
            "tensor print brain_": "tensor print brain_bits",
        }
    if not any_debugger.is_lldb:
        completions |= {
            "tensor print flat --sha": "flat --shape",
            "tensor set style tor": "style torch",
            "set print edge": "print edgeitems",
        }
    packages.run(
        *tmux, "new-session", "-d", "-x", "200", "-y", "200", *words, env=any_debugger.environment
    )
    try:
        wait_for("// break: main")
        for typed, completed in completions.items():
            packages.run(*tmux, "send-keys", "C-u", typed, "Tab")
            wait_for(completed)
    finally:
        packages.run(*tmux, "kill-server")


@pytest.mark.only("gdb")
def test_gdb_settings(any_debugger):
    with Console(any_debugger, buffers()) as console:
        console.run_to("main")
        assert "[[0.0e+00, 1.0e+00," in console(
            "with print sci-mode on -- with print precision 1 -- p matrix"
        )
        assert ROW in console("p matrix")
        console("tensor set linewidth 20")
        assert ROW in console("with print linewidth unlimited -- p matrix")
        assert (
            console("set print linewidth wide")
            == "linewidth takes a number of columns (1 or more) or auto, found 'wide'"
        )
        assert console("show print linewidth") == "The linewidth of tensors is 20."
        assert "is summarised" in console("help set print threshold")


@pytest.mark.only("lldb")
def test_lldb_without_python(any_debugger):
    with Console(any_debugger, buffers(), "--script-language", "none") as console:
        assert ROW in console.run_to("main").p("matrix")
        assert console.tensor('print (floats + 1)[1:, -1] --shape "2, 3"') == "float32[1] cpu\n[6.]"
        assert "Example: tensor print" in console("help tensor print")


@pytest.mark.full
def test_lldb_whose_python_is_broken():
    """As it is in Debian's and Ubuntu's LLDB 14, without a PYTHONPATH."""
    debugger = debuggers.find("lldb-14")
    broken = dataclasses.replace(debugger, variables={**debugger.variables, "PYTHONPATH": ""})
    output = batch(broken, broken.load_command, "tensor print matrix[0, :2]")
    assert "Traceback" in output and "float32[2] cpu\n[0., 1.]" in output


@pytest.mark.only("lldb")
def test_import_lldb(any_debugger):
    script = f"""
import lldb
debugger = lldb.SBDebugger.Create()
debugger.SetAsync(False)
for command in ["{any_debugger.load_command}", "file {buffers().path}", "b {buffers().location("main")}", "run"]:
    debugger.HandleCommand(command)
matrix = debugger.GetSelectedTarget().process.selected_thread.frames[0].FindVariable("matrix")
print(matrix.summary, matrix.GetChildAtIndex(1).summary, sep="\\n", flush=True)
debugger.HandleCommand("p matrix")
lldb.SBDebugger.Destroy(debugger)
"""
    beside = any_debugger.path.parent
    python = beside / "python" if (beside / "python").exists() else "/usr/bin/python3"
    modules = packages.run(any_debugger.path, "-P", env=any_debugger.environment).strip()
    environment = {
        "PYTHONPATH": modules,
        "LLDB_DEBUGSERVER_PATH": str(beside / "lldb-server"),
        **any_debugger.environment,
    }
    output = packages.run(python, "-c", script, env=environment)
    assert "float32[4, 6] [[0, 1, 2, 3, 4, 5], " in output
    assert "\n[6, 7, 8, 9, 10, 11]\n" in output
    assert ROW in output
