import importlib
import sys

from .table import Row, markdown

GROUPS = [
    "loading",
    "printing",
    "eigen",
    "whole",
    "points",
    "expressions",
    "operators",
    "pictures",
    "panes",
    "heap",
    "scaling",
    "remote",
    "stepping",
    "broken",
    "ggml_catch",
]

print("Each cell is ours / theirs, in milliseconds, and their ratio. Bold misses its target.")
for group in sys.argv[1:] or GROUPS:
    rows = [Row(*fields) for fields in importlib.import_module(f"bench.{group}").rows()]
    print(f"\n{group}\n\n{markdown(rows)}", flush=True)
