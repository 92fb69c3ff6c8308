"""Passes every kind of NumPy array to numpy_module.cpp."""

import numpy as np
import numpy_module
from python_oracle import record

cube = np.arange(24, dtype=np.float32).reshape(2, 3, 4) / 7
unusual = [
    np.ma.masked_array([1, 2], [False, True]),
    np.arange(2, dtype=">f4"),
    np.zeros(2, "f4,u1")["f0"],
    np.array(["text"]),
    {},
    np.ones(1).view(type("\x1b[2J\x9b", (np.ndarray,), {})),
]
usual = [
    cube.T,
    cube[::-1, 1:, ::-2],
    np.broadcast_to(cube[0, 0], (2, 4)),
    np.array(0.1),
    np.zeros((0, 3)),
    np.array([(1, 2), (3, 4)], "i4,f4")["f1"],
    np.frombuffer(bytes(range(9)), np.int32, offset=1),
    *(np.array([0, 1.3, 52]).astype(letter) for letter in "?bBhHiIlLqQefdFD"),
]
for i, array in enumerate(usual, len(unusual)):
    record(f"objects[{i}]", array.dtype.name, array)
for expression in ["typed", "array", "raw", "fields", "(object)", "(any)", "*any"]:
    record(expression, "float32", cube)
for expression in ["raw[1]", "any[1]"]:
    record(expression, "float32", cube[1])
numpy_module.stop(cube, unusual + usual)
