"""Runs each line of the file that it is given, after a layer and between two stops."""

import signal
import sys
from pathlib import Path

import torch

torch.manual_seed(0)
x, y, w = torch.randn(3, 8, 8)
above = torch.ones(8, 8).triu(1).bool()
for line in Path(sys.argv[1]).read_text().splitlines():
    o, e = torch.zeros(2, 8, 8), torch.empty(2, 8, 8)
    signal.raise_signal(signal.SIGTRAP)
    h = (x @ w).tanh()
    exec(line)
    signal.raise_signal(signal.SIGTRAP)
