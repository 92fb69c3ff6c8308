import os

import pytest
from fuzz.recorder import READERS_TESTS
from harness import EMULATOR, PROCESSOR, debuggers, libtorch

# The quick tier is these modules, less what is marked `full` or `matrix`. It has the distribution's
# debuggers and libraries, and no Python torch.
QUICK = """
    arrays define diff_and_save dlpack eigen expressions files forms freed hosts install libtorch lifetimes
    limits list long_commands names nested numpy_style opencv panes pictures plot print stats_and_find
""".split()  # noqa: SIM905


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="test the oldest and newest versions")
    parser.addoption("--all", action="store_true", help="test every supported version")
    parser.addoption("--after-quick", action="store_true", help="do not repeat the quick tier")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with --full or --all")
    config.addinivalue_line("markers", "matrix: runs only with --all")
    config.addinivalue_line("markers", "only(name): for the versions of one debugger")
    config.addinivalue_line("markers", "except_for(name): for all but the versions of one debugger")
    config.addinivalue_line("markers", "x86: means nothing unless the debuggers run on x86-64")
    config.option.full |= config.option.all
    if EMULATOR or not config.option.full:
        libtorch.default = "debian"


def is_quick_module(path):
    return path.stem.removeprefix("test_") in QUICK


def pytest_ignore_collect(collection_path, config):
    """The other modules may import what the quick tier does not install."""
    if not config.option.full and collection_path.match("e2e/test_*.py"):
        return not is_quick_module(collection_path) or None
    return None


def gains_from_full(item):
    """Whether a quick test then has another libtorch, or is recorded for the fuzzers."""
    return hasattr(item.module, "libtorch") or bool(READERS_TESTS.search(item.nodeid))


def is_in_tier(item, option):
    if item.get_closest_marker("matrix"):
        return option.all
    if item.get_closest_marker("full") or not is_quick_module(item.path):
        return option.full
    return not option.after_quick or gains_from_full(item)


def is_for_another_machine(item):
    if item.get_closest_marker("x86") and PROCESSOR != "x86_64":
        return True
    # An emulated machine has only its distribution's debuggers and libtorch.
    others = [*debuggers.OLDEST_AND_NEWEST, "pypi-"]
    return bool(EMULATOR) and any(name in item.name for name in others)


def is_wanted(item, config):
    only = item.get_closest_marker("only")
    if only and only.args[0] not in item.callspec.params["any_debugger"]:
        return False
    excluded = item.get_closest_marker("except_for")
    if excluded and excluded.args[0] in item.callspec.id:
        return False
    return is_in_tier(item, config.option) and not is_for_another_machine(item)


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item, config)])
    items[:] = [item for item in items if is_wanted(item, config)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A developer's machine may lack a package. Where $CI is set, nothing may be left out."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"no test may be skipped under CI: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="module", params=debuggers.INSTALLED)
def debugger(request):
    """The installed LLDB and GDB."""
    return debuggers.find(request.param)


@pytest.fixture(
    scope="module",
    params=debuggers.INSTALLED
    + [pytest.param(name, marks=pytest.mark.full) for name in debuggers.OLDEST_AND_NEWEST]
    + [pytest.param(name, marks=pytest.mark.matrix) for name in debuggers.BETWEEN],
)
def any_debugger(request):
    """Each version, for what may differ between versions."""
    return debuggers.find(request.param)
