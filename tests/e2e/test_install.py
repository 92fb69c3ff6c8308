"""The launcher, and each way to install."""

import os
import re
import resource
import shutil
import subprocess
import sys

import pytest
from harness import BUILD, ROOT, debuggers, packages, programs
from harness.launcher import LAUNCHER, ROW, VERSION, assert_works, launch, printing
from harness.packages import run


def test_enable_and_disable_keep_every_other_byte(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / 'it\'s a "tree"')
    launcher = tmp_path / 'it\'s a "tree"/bin/tensorpeek'
    own_lines = b"# caf\xe9\r\nsettings set auto-confirm true"
    kept = tmp_path / "dotfiles lldb"
    kept.write_bytes(own_lines)
    kept.chmod(0o640)
    (tmp_path / ".lldbinit").symlink_to(kept)

    assert (
        launch(launcher, "enable", home=tmp_path).stdout
        == f"{tmp_path}/.lldbinit: enabled\n{tmp_path}/.gdbinit: enabled\n{tmp_path}/.cuda-gdbinit: enabled\n"
    )
    enabled = kept.read_bytes()
    assert "already enabled" in launch(launcher, "enable", home=tmp_path).stdout
    assert kept.read_bytes() == enabled
    for kind in debuggers.INSTALLED:
        debugger = debuggers.find(kind)
        assert ROW in run(
            debugger.path, *printing(kind), env={**debugger.environment, "HOME": str(tmp_path)}
        )
    assert_works(launcher, tmp_path)

    for _ in range(2):
        assert launch(launcher, "disable", home=tmp_path).returncode == 0
        assert kept.read_bytes() == own_lines
    assert (tmp_path / ".lldbinit").is_symlink() and kept.stat().st_mode & 0o777 == 0o640


def test_enable_uses_the_file_that_gdb_reads(tmp_path):
    configured = tmp_path / ".config/gdb/gdbinit"
    configured.parent.mkdir(parents=True)
    configured.write_text("set print linewidth 20\n")
    launch(LAUNCHER, "enable", home=tmp_path)
    assert not (tmp_path / ".gdbinit").exists()
    assert "[[ 0.,  1.,  2.,\n" in run(
        "gdb", *printing("gdb"), env={"HOME": str(tmp_path), "PATH": os.defpath}
    )


def test_disable_finds_a_block_in_a_file_that_gdb_no_longer_reads(tmp_path):
    launch(LAUNCHER, "enable", home=tmp_path)
    (tmp_path / ".config/gdb").mkdir(parents=True)
    (tmp_path / ".config/gdb/gdbinit").touch()
    launch(LAUNCHER, "disable", home=tmp_path)
    assert (tmp_path / ".gdbinit").read_text() == ""


@pytest.mark.full
def test_a_gdb_without_python_reads_the_rest_of_its_file(tmp_path):
    minimal = packages.unpacked_debs("gdb-minimal") / "usr/bin/gdb"
    # The block that 0.1.0 wrote is brought up to date.
    old_block = f"# tensorpeek: begin\n{debuggers.find('gdb').load_command}\n# tensorpeek: end\n"
    (tmp_path / ".gdbinit").write_text(old_block + "echo mine\\n\n")
    launch(LAUNCHER, "enable", home=tmp_path)
    assert run(minimal, "-batch", env={"HOME": str(tmp_path)}) == "mine\n"


def test_each_debugger_loads_it_once_it_is_enabled(any_debugger, tmp_path):
    launch(LAUNCHER, "enable", home=tmp_path)
    options = ["-b", "-o"] if any_debugger.is_lldb else ["-batch", "-ex"]
    environment = {**any_debugger.environment, "HOME": str(tmp_path)}
    assert "linewidth: 80" in run(any_debugger.path, *options, "tensor show", env=environment)


def test_enable_keeps_a_hard_link(tmp_path):
    (tmp_path / "kept").write_text("echo mine\n")
    os.link(tmp_path / "kept", tmp_path / ".gdbinit")
    launch(LAUNCHER, "enable", home=tmp_path)
    assert "tensorpeek: begin" in (tmp_path / "kept").read_text()
    launch(LAUNCHER, "disable", home=tmp_path)
    assert (tmp_path / "kept").read_text() == "echo mine\n"
    assert (tmp_path / "kept").samefile(tmp_path / ".gdbinit")


def test_a_damaged_block_is_left_alone(tmp_path):
    (tmp_path / ".lldbinit").write_text("# tensorpeek: begin\nmine\n")
    done = launch(LAUNCHER, "disable", home=tmp_path)
    assert done.returncode == 1 and "found them unpaired: remove those lines by hand" in done.stdout
    assert (tmp_path / ".lldbinit").read_text() == "# tensorpeek: begin\nmine\n"


def test_enable_on_a_full_disk(tmp_path):
    (tmp_path / ".lldbinit").write_text("mine\n")
    # Without -B, the limit would cut short the bytecode that Python caches, and break later runs.
    done = subprocess.run(
        [sys.executable, "-B", LAUNCHER, "enable"], env={"HOME": str(tmp_path)}, capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
    )  # fmt: skip
    assert (done.returncode, done.stderr) == (
        1,
        f"tensorpeek: cannot write {tmp_path}/.lldbinit, which is unchanged: File too large\n",
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine\n"]


def test_doctor(tmp_path):
    (tmp_path / "lldb-99").symlink_to(debuggers.find("lldb").path)
    (tmp_path / "gdb").symlink_to(debuggers.find("gdb").path)
    done = launch(LAUNCHER, "doctor", home=tmp_path, path=tmp_path)
    assert done.returncode == 0 and done.stdout.startswith("gdb: works\nlldb-99: works\n")
    assert f"{tmp_path}/.gdbinit: does not load it; `tensorpeek enable` adds that" in done.stdout

    (tmp_path / "alone/bin").mkdir(parents=True)
    done = launch(
        shutil.copy(LAUNCHER, tmp_path / "alone/bin"), "doctor", home=tmp_path, path=tmp_path
    )
    assert done.returncode == 1
    assert (
        done.stdout.count("does not work: some of tensorpeek's files are missing: install it again")
        == 2
    )


@pytest.mark.parametrize("name", debuggers.INSTALLED)
def test_doctor_on_programs(name, tmp_path):
    (tmp_path / name).symlink_to(debuggers.find(name).path)
    good, bare = (programs.build("confined.c", flag).path for flag in ["-g", "-g0"])
    done = launch(LAUNCHER, "doctor", good, home=tmp_path, path=tmp_path)
    assert done.returncode == 0 and f"{good}: has debug information\n" in done.stdout
    done = launch(LAUNCHER, "doctor", bare, "missing", home=tmp_path, path=tmp_path)
    assert done.returncode == 1 and f"{bare}: has no debug information" in done.stdout
    assert "missing: expected a program or a library, and found no such file" in done.stdout


def test_doctor_in_a_container(tmp_path):
    (tmp_path / "gdb").symlink_to(debuggers.find("gdb").path)
    confined = programs.build("confined.c").path
    said = run(
        confined, sys.executable, LAUNCHER, "doctor", env={"HOME": tmp_path, "PATH": tmp_path}
    )
    assert said.startswith(
        "gdb: works\nstarting programs: address randomisation cannot be switched off"
    )
    assert re.search("attaching to a running program: not allowed: .*SYS_PTRACE", said)


def test_doctor_tells_of_another_copy(tmp_path):
    (tmp_path / ".gdbinit").write_text(
        "# tensorpeek: begin\nsource /elsewhere\n# tensorpeek: end\n"
    )
    assert ".gdbinit: loads another copy" in launch(LAUNCHER, "doctor", home=tmp_path).stdout


def test_version(tmp_path):
    done = launch(LAUNCHER, "--version", home=tmp_path)
    assert (done.returncode, done.stdout) == (0, f"tensorpeek {VERSION}\n")


def test_no_debugger(tmp_path):
    done = launch(LAUNCHER, "lldb", home=tmp_path, path=tmp_path)
    assert done.stdout == "tensorpeek: expected lldb on the PATH, and found none: install it\n"


def test_deb(tmp_path):
    run("cpack", "-B", tmp_path, cwd=BUILD)
    deb = next(tmp_path.glob("*.deb"))
    assert run("dpkg-deb", "--field", deb, "Version") == f"{VERSION}\n"
    needs = run("dpkg-deb", "--field", deb, "Depends")
    assert "libstdc++6" in needs and "lldb" not in needs and "-dev" not in needs
    run("dpkg-deb", "--extract", deb, tmp_path / "root")
    assert_works(tmp_path / "root/usr/bin/tensorpeek", tmp_path)


@pytest.mark.matrix
def test_wheel_from_a_git_url(tmp_path):
    run("git", "clone", "-q", ROOT, tmp_path / "checkout")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    pip = tmp_path / "venv/bin/pip"
    run(pip, "wheel", "--no-cache-dir", "-w", tmp_path, f"git+file://{tmp_path}/checkout")
    shutil.rmtree(tmp_path / "checkout")
    run(pip, "install", "--no-index", next(tmp_path.glob(f"tensorpeek-{VERSION}-py3-none-*.whl")))
    assert os.access(tmp_path / "venv/bin/tensorpeek", os.X_OK)
    assert_works(tmp_path / "venv/bin/tensorpeek", tmp_path)


def test_only_its_own_directories_know_linux():
    sign = re.compile(r"/proc/|<elf\.h>|<linux/|<sys/(mman|uio)\.h>|<sched\.h>|version-script")
    sources = [*ROOT.glob("plugin/**/*.*"), *ROOT.glob("formatter/**/*.*")]
    knowing = {path.parent for path in sources if sign.search(path.read_text(errors="replace"))}
    assert knowing == {ROOT / "plugin/target/os/linux", ROOT / "plugin/agent/linux"}
