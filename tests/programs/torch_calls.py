"""Stops, so that breakpoints can be set, and then passes tensors to functions in registers."""

import ctypes
import signal

import torch

weight = torch.nn.Parameter(torch.tensor([[1.0, 2.0], [3.0, 4.0]]))
bias = torch.tensor([5, 6])
signal.raise_signal(signal.SIGTRAP)
ctypes.pythonapi.PyObject_ASCII(ctypes.py_object(weight))
torch.atan2(weight, bias)
