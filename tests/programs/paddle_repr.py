"""Usage: paddle_repr.py CASES RESULTS. Writes Paddle's repr of each case of format_cases."""

import json
import sys
from pathlib import Path

import numpy as np
import paddle

DEFAULTS = {"precision": 8, "threshold": 1000, "edgeitems": 3, "linewidth": 80, "sci_mode": False}
STORED_AS = {"bfloat16": "uint16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}


def repr_of(case):
    options = {name: value for name, value in case["options"].items() if name != "style"}
    paddle.set_printoptions(**{**DEFAULTS, **options})
    dtype = case["dtype"]
    array = np.frombuffer(bytes.fromhex(case["storage"]), STORED_AS.get(dtype, dtype))
    tensor = paddle.to_tensor(array.reshape(case["shape"]))
    if dtype.startswith("float8"):
        tensor = tensor.view(getattr(paddle, dtype))
    tensor.stop_gradient = not case.get("requires_grad")
    return repr(tensor)


cases, results = map(Path, sys.argv[1:])
results.write_text(json.dumps([repr_of(case) for case in json.loads(cases.read_text())]))
