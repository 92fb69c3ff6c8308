"""tensorpeek for GDB and cuda-gdb. Load it with `source PATH`."""


def _load_tensorpeek() -> None:
    # GDB runs this file in the user's own namespace, so it leaves no name behind.
    import importlib.util
    import os
    import sys

    name = "tensorpeek_host"
    if name in sys.modules:
        return
    share = os.path.dirname(os.path.realpath(os.path.expanduser(__file__)))
    path = os.path.join(share, "..", "..", "lib", "tensorpeek", name, "__init__.py")
    spec = importlib.util.spec_from_file_location(name, os.path.normpath(path))
    assert spec is not None and spec.loader is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


_load_tensorpeek()
del _load_tensorpeek
