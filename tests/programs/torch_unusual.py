"""Tensors whose storage is not their value. Writes each one's address to $ADDRESSES, and stops."""

import json
import os
import signal

import torch
from torch._subclasses import FakeTensorMode


class Wrapper(torch.Tensor):
    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        raise NotImplementedError


with FakeTensorMode():
    fake = torch.ones(2)
tensors = {
    "parameter": torch.nn.Parameter(torch.ones(2)),
    "wrapper": torch.Tensor._make_wrapper_subclass(Wrapper, (2,)),
    "dispatching": torch.Tensor._make_subclass(Wrapper, torch.ones(2)),
    "fake": fake,
    "nested": torch.nested.nested_tensor([torch.ones(2), torch.ones(3)]),
    "mkldnn": torch.ones(2).to_mkldnn(),
    "functional": torch._to_functional_tensor(torch.ones(2)),
    "bits": torch.ones(2, dtype=torch.uint8).view(torch.bits4x2),
    "pairs": torch.tensor([0, 0x42, 0, 0xF6], dtype=torch.uint8).view(torch.float4_e2m1fn_x2)[1::2],
    "lazy_clone": torch.ones(2)._lazy_clone(),
}
with open(os.environ["ADDRESSES"], "w") as file:
    json.dump({name: tensor._cdata for name, tensor in tensors.items()}, file)
os.kill(os.getpid(), signal.SIGTRAP)
