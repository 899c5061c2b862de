"""Checks that two renderers converge to the same picture, without which their noise could not be compared."""

import numpy as np

from . import RaceError
from .translation import Array

TILE = 16
TILE_TOLERANCE = 0.02
WHOLE_TOLERANCE = 0.005
STANDARD_ERRORS = 5


def tile_means(picture: Array, height: int, width: int) -> Array:
    rows, columns = picture.shape[0] // height, picture.shape[1] // width
    means: Array = picture[: rows * height, : columns * width].reshape(rows, height, columns, width, 3).mean((1, 3))
    return means


def check_agreement(ours: Array, theirs: Array) -> float:
    """Takes each renderer's pictures with several seeds. Returns by what share the means of all their pixels differ."""
    variance = sum(pictures.var(0, ddof=1) / len(pictures) for pictures in (ours, theirs))
    for (height, width), tolerance in (ours.shape[1:3], WHOLE_TOLERANCE), ((TILE, TILE), TILE_TOLERANCE):
        a, b, spread = (tile_means(picture, height, width) for picture in (ours.mean(0), theirs.mean(0), variance))
        excess = abs(a - b) - tolerance * (b + 0.01) - STANDARD_ERRORS * np.sqrt(spread / (height * width))
        row, column, channel = worst = np.unravel_index(excess.argmax(), excess.shape)
        if excess[worst] > 0:
            raise RaceError(
                f"the pictures differ: in the {width}x{height} pixels from {column * width},{row * height}, "
                f"{'RGB'[channel]} is {a[worst]:.4f} for cutrace and {b[worst]:.4f} for Mitsuba"
            )
    return float(ours.mean() / theirs.mean() - 1)
