"""A transformer block, which traced_port.cpp ports. It stops before and after each pass."""

import signal

import torch
import torch.nn.functional as F


def numbers(seed, *shape):
    count = torch.Size(shape).numel()
    values = torch.arange(count, dtype=torch.float64).add(seed).square().sin() / 2
    return values.float().view(shape).requires_grad_()


def block(x):
    h = F.layer_norm(x, [16])
    q = F.linear(h, weights[0], biases[0])
    k = F.linear(h, weights[1])
    v = F.linear(h, weights[2], biases[2])
    x = x + F.scaled_dot_product_attention(q, k, v)
    return x + F.gelu(F.linear(x, weights[3], biases[3]))


weights = [numbers(1000 * i, 16, 16) for i in range(4)]
biases = [numbers(100 * i, 16) for i in range(4)]
x = numbers(7, 1, 6, 16)
signal.raise_signal(signal.SIGTRAP)
block(x)
signal.raise_signal(signal.SIGTRAP)
signal.raise_signal(signal.SIGTRAP)
block(x).square().mean().backward()
signal.raise_signal(signal.SIGTRAP)
