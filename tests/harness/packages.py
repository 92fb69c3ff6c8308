"""Installs other versions of debuggers and libraries on first use, each in its own directory."""

import contextlib
import fcntl
import functools
import re
import shutil
import subprocess
import sys
import tempfile

import pytest

from . import CACHE, ROOT


@contextlib.contextmanager
def locked(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def run(*command, **options):
    """Gives the output, and shows it if the command fails."""
    command = [str(word) for word in command]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert done.returncode == 0, f"{' '.join(command)}\n{done.stdout[-6000:]}"
    return done.stdout


def installed(source, names, install):
    """Returns a directory of the cache, which `install` fills the first time."""
    directory = CACHE / re.sub(r"[^\w.]+", "-", " ".join([source, *names]))[:120]
    with locked(directory):
        if not (directory / ".complete").exists():
            print(f"Installing from {source} into {directory}: {' '.join(names)}", file=sys.stderr)
            shutil.rmtree(directory, ignore_errors=True)
            install(directory)
            (directory / ".complete").touch()
    return directory


def conda(*specs):
    def install(directory):
        if not shutil.which("micromamba"):
            pytest.skip(f"install micromamba to test with conda-forge's {specs[0]}")
        run(
            "micromamba",
            "create",
            "-y",
            "-p",
            directory,
            "--override-channels",
            "-c",
            "conda-forge",
            *specs,
        )

    return installed("conda", specs, install)


def prefix_flags(prefix):
    """Builds against a conda environment, whose libraries need its own, newer, libstdc++."""
    return [f"-isystem{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]


def pypi(*requirements, dependencies=False):
    def install(directory):
        only = [] if dependencies else ["--no-deps"]
        run(
            sys.executable,
            "-m",
            "pip",
            "install",
            "--no-compile",
            *only,
            "--target",
            directory,
            *requirements,
        )

    return installed("pypi", requirements, install)


def _shell(function, *arguments):
    return run(
        "bash", "-ec", f'source "$0"; {function} "$@"', ROOT / "scripts/common.sh", *arguments
    )


def _need_candidate(package, version=""):
    if not shutil.which("apt-get"):
        pytest.skip(f"{package} comes from apt")
    if not _shell("candidate", package):
        _shell("update_package_lists")
    if not _shell("candidate", package).startswith(version or tuple("0123456789")):
        pytest.skip(f"this distribution has no {package} {version}")


@functools.cache
def apt(*packages, version=""):
    """Installs packages in the usual place. `version` is how that of the first must start."""
    with locked(CACHE / "apt"):
        _need_candidate(packages[0], version)
        _shell("need_packages", *packages)


def unpacked_debs(*packages):
    """For packages that conflict with installed ones."""

    def install(directory):
        with locked(CACHE / "apt"):
            _need_candidate(packages[0])
        with tempfile.TemporaryDirectory() as downloads:
            run("apt-get", "download", *packages, cwd=downloads)
            run(
                "sh",
                "-c",
                'for deb in *.deb; do dpkg -x "$deb" "$0"; done',
                directory,
                cwd=downloads,
            )

    return installed("apt", packages, install)
