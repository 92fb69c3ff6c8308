"""The libraries that read what `tensor save` writes."""

import functools
import importlib
import sys

import numpy as np

from . import packages


@functools.cache
def _module(name):
    sys.path.append(str(packages.pypi("safetensors==0.8.0", "pillow==13.0.0")))
    return importlib.import_module(name)


def read_safetensors(path, framework="numpy"):
    return _module(f"safetensors.{framework}").load_file(path)


def read_png(path):
    return np.asarray(_module("PIL.Image").open(path))
