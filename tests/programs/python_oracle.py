"""Writes what element_oracle.h does, for the scripts that call an extension module."""

import json
import os


def record(expression, dtype, array):
    values = [str(value).strip("()") for value in array.flatten().tolist()]
    line = {"expression": expression, "dtype": dtype, "shape": array.shape, "values": values}
    with open(os.environ["ORACLE"], "a") as file:
        print(json.dumps(line), file=file)
