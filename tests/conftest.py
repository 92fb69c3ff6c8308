import pytest
from harness import debuggers


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="test every supported version")


def pytest_configure(config):
    config.addinivalue_line("markers", "matrix: runs only with --all")
    config.addinivalue_line("markers", "only(name): for the versions of one debugger")


def is_wanted(item, config):
    only = item.get_closest_marker("only")
    if only and only.args[0] not in item.callspec.params["any_debugger"]:
        return False
    return config.getoption("--all") or not item.get_closest_marker("matrix")


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item, config)])
    items[:] = [item for item in items if is_wanted(item, config)]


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
