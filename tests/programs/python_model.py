"""Saves a model and some values, stops so that breakpoints can be set, and runs operators."""

import collections
import json
import os
import signal
import sys

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.c_fc = nn.Linear(3, 3)
        self.register_buffer("mask", torch.ones(3))
        self.scale = torch.tensor([2.0])

    def forward(self, hidden_states):
        local = self.c_fc(hidden_states)
        expected["local"] = local.tolist()
        expected["hidden_states"] = hidden_states.tolist()
        expected["self.c_fc.weight"] = self.c_fc.weight.tolist()
        with open(f"{sys.argv[1]}/expected.json", "w") as file:
            json.dump(expected, file)
        return torch.atan2(local, self.mask)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList([Block(), Block()])
        self.tail = nn.Sequential(nn.ReLU(), nn.Linear(3, 2), nn.Linear(2, 1))[1:]
        self.named = nn.Sequential(collections.OrderedDict(first=nn.Linear(1, 1, bias=False)))
        self.heads = nn.ModuleDict({"a b": nn.Linear(1, 2)})
        self.extra = nn.ParameterList([nn.Parameter(torch.rand(2)) for _ in range(2)])
        self.again = self.named

    def forward(self, x):
        return self.tail(self.blocks[0](x))


torch.manual_seed(0)
torch.set_num_threads(1)
model, batch, expected = Net(), {"ids": torch.rand(2, 3)}, {}
optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
model(batch["ids"]).sum().backward()
optimizer.step()
for parameter in model.parameters():
    parameter.note = torch.rand(1)
normed = nn.utils.parametrizations.spectral_norm(nn.Linear(2, 2))
top = batch["ids"].max(0)
for text in [
    "\n    model.blocks[-1].c_fc.bias",
    " model.blocks[1].mask",
    " model.blocks[1].scale",
    " model.tail[0].weight",
    "\n    model.named.first.weight",
    " model.named[0].weight",
    ' model.heads["a b"].bias',
    " model.extra[-1]",
    "\n    model.tail[1].weight.grad",
    " model.tail[0].weight.T",
    " parameter.note",
    ' batch["ids"][0]',
    " top.indices",
    '\n    optimizer.state[model.tail[0].bias]["momentum_buffer"]',
    ' batch["ids"].size(1)\n',
]:
    expected[text.strip()] = torch.as_tensor(eval(text.strip())).tolist()
model.blocks[0].c_fc.bias.grad[:2] = torch.nan
model.blocks[1].c_fc.weight.data[0] = torch.inf
torch.save(model.state_dict(), f"{sys.argv[1]}/state.pt")

signal.raise_signal(signal.SIGTRAP)
model(batch["ids"])
a, b, c = torch.tensor([1.0, 2.0]), torch.tensor([3.0, 4.0]), torch.tensor([5.0, 6.0])
a.addcmul_(b, c, value=0)
torch.cat([c, a])
torch.clamp(b, None, c)
torch.gru_cell(a[None], b[None], torch.ones(6, 2), torch.ones(6, 2), None, torch.arange(6.0))
steps = [torch.tensor([3.0 * i + 1, 3.0 * i + 2]) for i in range(4)]
for i in range(4):
    torch.erfinv(steps[i])
os.abort()
