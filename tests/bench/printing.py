"""Printing libtorch tensors."""

import torch
from harness import debuggers, libtorch
from harness.console import Console

from . import at_fresh_stops, median_of, seconds_in


def rows():
    million = torch.randn(1000, 1000)
    summary_repr = median_of(lambda: repr(million), 200)
    torch.set_printoptions(profile="full")
    full_repr = median_of(lambda: repr(million), 1)

    for name in debuggers.INSTALLED:
        label = name.upper()
        with Console(
            debuggers.find(name), libtorch.build("bench_torch.cpp"), plugin=False
        ) as console:
            console.run_to("main")
            first_int = seconds_in(console, "run('p turn')")
            first_raw = seconds_in(console, "run('p small')")
            load = seconds_in(console, f"run({console.debugger.load_command!r})")
            yield f"{label}: loading the plugin", load, "the first `p` of an `int`", first_int
            first = seconds_in(console, "run('p small')")
            yield (
                f"{label}: the first `p`, once the type is read",
                first,
                "the first `p` with no plugin",
                first_raw,
            )

            small = at_fresh_stops(console, "p small")
            yield f"{label}: `p`, 3×4", small, "`p` of an `int`", at_fresh_stops(console, "p turn")
            yield (
                f"{label}: `p`, 3×4",
                small,
                "a call to `std::cout << t`",
                at_fresh_stops(console, "call print_to_cout(small)"),
            )
            huge = at_fresh_stops(console, "p huge")
            yield (
                f"{label}: `p`, 10¹¹ elements",
                huge,
                "our `p` of 10⁴",
                at_fresh_stops(console, "p medium"),
            )
            warm = seconds_in(console, "for _ in range(200): run('p million')") / 200
            yield (
                f"{label}: `p`, 1000×1000, warm",
                warm,
                "PyTorch's `repr`, in process",
                summary_repr,
            )
            full = at_fresh_stops(console, "tensor print million --threshold unlimited", 5)
            yield f"{label}: all of 1000×1000", full, "PyTorch's `repr`, in process", full_repr
            yield (
                f"{label}: all of 1000×1000",
                full,
                "a call to `std::cout << t`",
                at_fresh_stops(console, "call print_to_cout(million)", 3),
            )
