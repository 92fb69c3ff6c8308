import pytest
from harness import debuggers


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="test every supported version")


def pytest_configure(config):
    config.addinivalue_line("markers", "matrix: runs only with --all")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        left_out = [item for item in items if item.get_closest_marker("matrix")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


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
