"""Passes every kind of Paddle tensor to paddle_module.cpp."""

import paddle
import paddle_module
from python_oracle import record

DTYPES = "bool uint8 int8 int16 int32 int64 float16 float64 complex64 complex128"

x = paddle.arange(24, dtype="float32").reshape([2, 3, 4]) / 7
weight = paddle.to_tensor([1.0, 2.0], stop_gradient=False)
product = weight * weight
product.sum().backward()
assert not weight.grad.stop_gradient
unusual = [weight, product, paddle.eye(2).to_sparse_coo(2), weight.detach().astype("bfloat16")]
usual = [
    x.transpose([2, 0, 1]),
    x[1, 1:, ::2],
    paddle.as_strided(x, [2, 3], [1, 5]),
    paddle.to_tensor(0.1),
    paddle.zeros([0, 3]),
    x.reshape([2, 1, 1, 3, 1, 1, 2, 1, 2]),
    *(paddle.to_tensor([0, 1.3, 52]).astype(dtype) for dtype in DTYPES.split()),
]
assert not usual[0].is_contiguous()
for i, tensor in enumerate(usual, len(unusual)):
    record(f"tensors[{i}]", tensor.numpy().dtype.name, tensor.numpy())
for expression in ["x", "dense", "(object)"]:
    record(expression, "float32", x.numpy())
paddle_module.stop(x, unusual + usual)
