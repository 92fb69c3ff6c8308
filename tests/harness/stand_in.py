"""A program with device tensors, and the stand-in driver that it loads."""

import sysconfig

from . import libtorch, programs

CUDA_HEADERS = ["-isystem", f"{sysconfig.get_path('purelib')}/nvidia/cu13/include"]
_LIBRARY = ["-shared", "-fPIC", "-s", "-Wl,-Bsymbolic", *CUDA_HEADERS]


def program():
    flags = [*CUDA_HEADERS, "-isystem", "/usr/include/opencv4"]
    return libtorch.build("cuda_stand_in.cpp", *flags, then=["-lopencv_core"])


def driver(*flags, **options):
    soname = "-Wl,-soname,libcuda.so.1"
    return programs.build(
        "fake_cuda.cpp", *_LIBRARY, soname, *flags, output="libcuda.so.1", **options
    )


def arguments(scene, *driver_flags):
    streams = libtorch.build("fake_c10_cuda.cpp", *_LIBRARY, output="libc10_cuda.so")
    return [scene, str(driver(*driver_flags).path), str(streams.path)]
