"""Real models, which come from the Hugging Face hub."""

from . import packages


def transformers():
    """Returns the directory to put on `PYTHONPATH`."""
    return packages.pypi("transformers==5.27.1", dependencies=True)
