import os

import pytest
from harness import debuggers


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="test every supported version")


def pytest_configure(config):
    config.addinivalue_line("markers", "matrix: runs only with --all")
    config.addinivalue_line("markers", "only(name): for the versions of one debugger")
    config.addinivalue_line("markers", "except_for(name): for all but the versions of one debugger")


def is_wanted(item, config):
    only = item.get_closest_marker("only")
    if only and only.args[0] not in item.callspec.params["any_debugger"]:
        return False
    excluded = item.get_closest_marker("except_for")
    if excluded and excluded.args[0] in item.callspec.id:
        return False
    return config.getoption("--all") or not item.get_closest_marker("matrix")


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
    + debuggers.OLDEST_AND_NEWEST
    + [pytest.param(name, marks=pytest.mark.matrix) for name in debuggers.BETWEEN],
)
def any_debugger(request):
    """Each version, for what may differ between versions."""
    return debuggers.find(request.param)
