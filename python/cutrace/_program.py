"""Where the program `cutrace` lies."""

from pathlib import Path

from . import _core


def program() -> Path:
    return Path(_core.__file__).with_name("cutrace")
