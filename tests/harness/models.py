"""Real models, which come from the Hugging Face hub."""

import sys

from . import packages


def transformers(for_old_torch=False):
    """Returns the directory to put on `PYTHONPATH`."""
    versions = (
        ["transformers==4.40.2", "numpy==1.26.4"] if for_old_torch else ["transformers==5.27.1"]
    )
    return packages.pypi(*versions, dependencies=True)


def download(name):
    """Returns the directory of a model's files, for a program whose environment has no cache."""
    code = f"""import huggingface_hub as hub
print(hub.snapshot_download({name!r}, allow_patterns=["*.json", "merges.txt", "model.safetensors"]))"""
    output = packages.run("env", f"PYTHONPATH={transformers()}", sys.executable, "-c", code)
    return output.splitlines()[-1]
