"""The kernels for processors older than this one, under emulation."""

import pytest
from harness import BUILD, packages


@pytest.mark.matrix
@pytest.mark.x86
@pytest.mark.parametrize("processor", ["core2duo", "Haswell"], ids=["sse2", "avx2"])
def test_kernels(processor):
    emulator = packages.unpacked_debs("qemu-user-static") / "usr/bin/qemu-x86_64-static"
    tests = [BUILD / "tests/unit_tests", "--gtest_filter=Kernels.*"]
    assert "[  PASSED  ] 3 tests" in packages.run(emulator, "-cpu", processor, *tests)
