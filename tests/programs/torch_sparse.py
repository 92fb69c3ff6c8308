"""Large sparse tensors, and the dense ones they stand for. Writes addresses to $ADDRESSES, and stops."""

import json
import os
import signal

import torch

torch.manual_seed(0)


def scattered(*shape):
    dense = torch.where(torch.rand(shape) < 0.001, torch.randn(shape), 0)
    dense.view(-1)[:150] = 1
    dense.view(-1)[-77] = torch.nan
    return dense


matrix, stack = scattered(1200, 1000), scattered(3, 1100, 1000)
batches = torch.stack([matrix, 2 * matrix])
repeated = torch.sparse_coo_tensor(
    torch.randint(30, (2, 5000)) * 37, torch.randint(-3, 9, (5000,)), (1200, 1200)
)
sparse = {
    "coo": matrix.to_sparse(),
    "repeated": repeated,
    "csr": matrix.to_sparse_csr(),
    "csc": matrix.abs().to_sparse_csc(),
    "bsr": matrix.to_sparse_bsr((3, 2)),
    "bsc": batches.to_sparse_bsc((2, 5)),
    "hybrid_coo": stack.permute(1, 2, 0).to_sparse(2),
    "hybrid_csr": stack.permute(1, 2, 0).to_sparse_csr(dense_dim=1),
    "stack": stack.nan_to_num().to(torch.complex64).to_sparse(),
}
tensors = {**sparse, **{f"dense_{name}": tensor.to_dense() for name, tensor in sparse.items()}}
tensors["vast"] = torch.sparse_coo_tensor([[0, 999_999], [0, 5]], [2.0, torch.nan], (10**6, 10**6))
with open(os.environ["ADDRESSES"], "w") as file:
    json.dump({name: tensor._cdata for name, tensor in tensors.items()}, file)
os.kill(os.getpid(), signal.SIGTRAP)
