"""The CPU time of a clean default build, which other work on the machine changes little."""

import os
import resource
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT

from .table import Faster

BASELINE = "7502205"


def cpu_seconds_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds_to_build(source, directory):
    environment = {**os.environ, "CCACHE_DISABLE": "1"}
    start = cpu_seconds_of_children()
    for arguments in (
        ["-S", source, "-B", directory, "-G", "Ninja"],  # The baseline has no presets.
        ["--build", directory, "--parallel", str(len(os.sched_getaffinity(0)))],
    ):
        subprocess.run(["cmake", *arguments], env=environment, stdout=subprocess.PIPE, check=True)
    return cpu_seconds_of_children() - start


def rows():
    with tempfile.TemporaryDirectory() as name:
        baseline = Path(name)
        archive = subprocess.check_output(["git", "archive", BASELINE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=baseline, check=True)
        ours = cpu_seconds_to_build(ROOT, baseline / "build/ours")
        theirs = cpu_seconds_to_build(baseline, baseline / "build/theirs")
    yield "CPU time: a clean build", ours, f"commit {BASELINE}", theirs, Faster(2), "s"
