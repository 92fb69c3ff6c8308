"""Programs for a real GPU."""

from . import libtorch, programs


def cuda_zoo():
    return programs.build("cuda_zoo.cu", "-G", "-arch=native", "-lcuda", compiler="nvcc")


def cuda_torch():
    flags = ["-isystem", "/usr/local/cuda/include", "-L/usr/local/cuda/lib64"]
    return libtorch.build(
        "cuda_torch.cpp",
        *flags,
        then=["-Wl,--no-as-needed", "-ltorch_cuda", "-lc10_cuda", "-lcudart"],
    )
