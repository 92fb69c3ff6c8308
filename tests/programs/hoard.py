"""Makes tensors, frees some, writes down the addresses of both kinds, and aborts."""

import json
import os
import sys

import torch

big = torch.arange(3_000_000, dtype=torch.float32)
kept = [big, big[5:8], torch.ones(2, 3, dtype=torch.bfloat16), torch.empty(9, device="meta")]
kept += [torch.eye(3).to_sparse(), torch.quantize_per_tensor(torch.ones(5000), 0.5, 0, torch.qint8)]
many = [torch.zeros(7, 11) for _ in range(2000)]
kept += many[::2]
freed = [tensor._cdata for tensor in many[1::2]]
del many
with open(sys.argv[1], "w") as file:
    json.dump({"kept": [[t._cdata, list(t.shape)] for t in kept], "freed": freed}, file)
os.abort()
