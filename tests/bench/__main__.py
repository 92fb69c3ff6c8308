import importlib
import sys

GROUPS = ["printing", "eigen", "whole", "stepping"]

print("| Job | tensorpeek | Compared with | Its time | Its time / ours |\n|---|--:|---|--:|--:|")
for group in sys.argv[1:] or GROUPS:
    for job, ours, other, theirs in importlib.import_module(f"bench.{group}").rows():
        print(
            f"| {job} | {ours * 1e3:.4g} ms | {other} | {theirs * 1e3:.4g} ms | {theirs / ours:.3g} |",
            flush=True,
        )
