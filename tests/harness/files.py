"""The libraries that read what `tensor save` writes, and write what tensorpeek reads."""

import functools
import importlib
import sys

import numpy as np

from . import packages


@functools.cache
def library(name):
    sys.path.append(str(packages.pypi("safetensors==0.8.0", "pillow==13.0.0")))
    if name == "gguf":
        sys.path.append(str(packages.pypi("gguf==0.19.0", "pyyaml==6.0.5", "tqdm==4.70.2")))
    return importlib.import_module(name)


def read_safetensors(path, framework="numpy"):
    return library(f"safetensors.{framework}").load_file(path)


def read_png(path):
    return np.asarray(library("PIL.Image").open(path))
