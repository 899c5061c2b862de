"""What a user should hear, as Python's warnings."""

import sys
import warnings
from collections.abc import Iterable


class CutraceWarning(UserWarning):
    """Something is not as its author meant it, such as a missing texture or a GPU that cannot be used."""


def warn(messages: Iterable[str]) -> None:
    """Warns at the first line outside this package that led here."""
    for message in messages:
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, CutraceWarning, stacklevel=level)
