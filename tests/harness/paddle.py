"""The releases of Paddle that are tested."""

from . import packages

RELEASES = {
    "3.3": lambda: packages.pypi("paddlepaddle==3.3.1", dependencies=True),
    "2.6": lambda: packages.pypi("paddlepaddle==2.6.2", dependencies=True),
}
NEWEST = "3.3"
