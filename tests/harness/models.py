"""Real models, which come from the Hugging Face hub."""

from . import packages


def transformers(for_old_torch=False):
    """Returns the directory to put on `PYTHONPATH`."""
    versions = (
        ["transformers==4.40.2", "numpy==1.26.4"] if for_old_torch else ["transformers==5.27.1"]
    )
    return packages.pypi(*versions, dependencies=True)
