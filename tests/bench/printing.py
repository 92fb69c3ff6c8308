"""Printing libtorch tensors."""

import torch

from . import median_of
from .interfaces import each_interface, torch_program
from .table import Faster

COUT = "`call std::cout << t`"


def rows():
    million = torch.randn(1000, 1000)
    torch.set_printoptions(profile="full")
    full_repr = median_of(lambda: repr(million), 1)

    cout = {}  # a core file takes no calls, so it is compared with the live program
    for label, debugger, time, is_live in each_interface(torch_program()):
        if is_live:
            cout[debugger] = (
                time("call print_to_cout(small)", 15),
                time("call print_to_cout(million)", 3),
            )
        small = time("p small", 51)
        yield f"{label}: `p`, 3×4", small, COUT, cout[debugger][0], Faster(30)
        yield f"{label}: `p`, 3×4", small, "`p` of an `int`", time("p turn", 51)
        yield f"{label}: `p`, 10¹¹", time("p huge", 15), "our `p` of 10⁴", time("p medium", 15)
        full = time("tensor print million --threshold unlimited", 7)
        yield f"{label}: all of 1000×1000", full, COUT, cout[debugger][1], Faster(5)
        yield f"{label}: all of 1000×1000", full, "PyTorch's `repr`", full_repr, Faster(2)
