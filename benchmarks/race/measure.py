"""Runs one scene's race, and finds how long each renderer takes to reach the same error."""

from dataclasses import dataclass

import numpy as np

from . import RaceError
from .agreement import check_agreement
from .renderers import Renderer, Run
from .translation import Array

SEEDS = 1, 2


@dataclass
class Curve:
    """One renderer's time and error at each number of samples."""

    seconds: list[float]
    errors: list[float]

    def seconds_to(self, error: float) -> float:
        """Reads the time off the straight lines of the plot, and never from beyond their ends."""
        if error > self.errors[0] or self.errors != sorted(self.errors, reverse=True):
            raise RaceError("the errors do not fall to a level that both reach; try more --pixels or --spp")
        return float(np.exp(np.interp(-np.log(error), -np.log(self.errors), np.log(self.seconds))))


@dataclass
class Result:
    name: str
    picture: Array
    ours: Curve
    theirs: Curve
    mean_difference: float

    @property
    def error(self) -> float:
        """The least error that both reached."""
        return max(self.ours.errors[-1], self.theirs.errors[-1])

    @property
    def seconds(self) -> tuple[float, float]:
        return self.ours.seconds_to(self.error), self.theirs.seconds_to(self.error)

    @property
    def lead(self) -> float:
        ours, theirs = self.seconds
        return theirs / ours


def pictures_of(runs: list[Run]) -> Array:
    pictures = np.stack([run.picture for run in runs])
    if not np.isfinite(pictures).all() or not pictures.any():
        raise RaceError("a picture is black, or has a pixel that is not finite")
    return pictures


def error_of(pictures: Array, converged: Array) -> float:
    """The relative mean squared error, which for an unbiased renderer is the variance between seeds.

    The worst pixel in a thousand is left out, since a few fireflies would otherwise decide the race by luck.
    """
    errors = np.sort((pictures.var(0, ddof=1) / (converged**2 + 0.01)).mean(2), axis=None)
    return float(errors[: int(0.999 * errors.size)].mean())


def curve_of(steps: list[list[Run]], converged: Array) -> Curve:
    """The fastest seed of each step counts, since a busy machine can only add time."""
    seconds = [min(run.seconds for run in runs) for runs in steps]
    return Curve(seconds, [error_of(pictures_of(runs), converged) for runs in steps])


def race(name: str, cutrace: Renderer, mitsuba: Renderer, sample_counts: list[int]) -> Result:
    ours: list[list[Run]] = []
    theirs: list[list[Run]] = []
    for spp in sample_counts:
        # The two take turns, so that a change in the machine's speed meets both.
        turns = [(cutrace(spp, seed), mitsuba(spp, seed)) for seed in SEEDS]
        ours.append([run for run, _ in turns])
        theirs.append([run for _, run in turns])
    difference = check_agreement(pictures_of(ours[-1]), pictures_of(theirs[-1]))
    converged = pictures_of(ours[-1] + theirs[-1]).mean(0)
    return Result(name, converged, curve_of(ours, converged), curve_of(theirs, converged), difference)
