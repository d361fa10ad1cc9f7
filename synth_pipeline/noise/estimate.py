"""A value beside its reference and standard error, and the margin that those allow."""

from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

FALSE_BLOCKS = 0.01
TAIL = 1e-4  # about where one check is judged, so where its standard error must be right
_ESTIMATED = 1.25  # a spread from few groups and draws is itself uncertain: Student's t, 20 degrees


@cache
def z_score(chance: float) -> float:
    """How many standard errors are exceeded by this chance."""
    return -NormalDist().inv_cdf(min(max(chance, 1e-300), 0.49))


def margin(noise: float, tolerance: float, chance: float) -> float:
    """How much worse than its reference a value may be: the larger of noise and tolerance."""
    return max(tolerance, z_score(chance) * noise)


class Estimate(NamedTuple):
    """`noise` is a standard error, widened where the distribution has a long tail."""

    value: float
    reference: float = 0.0
    noise: float = 0.0


def summarise(distances: np.ndarray) -> np.ndarray:
    """Value, reference and noise along the first axis, whose first entry is the observed one.

    Distances cannot be negative, so their tail is longer than a normal one. It is taken from the
    gamma distribution with the same mean and variance, by the Wilson-Hilferty formula.
    """
    mean, spread = distances[1:].mean(axis=0), distances[1:].std(axis=0, ddof=1)
    third = np.clip(spread / np.maximum(mean, 1e-300), 1e-6, 1) / 3
    z = z_score(TAIL)
    widening = ((1 - third**2 + z * third) ** 3 - 1) / (3 * third * z)
    return np.stack([distances[0], mean, spread * widening * _ESTIMATED], axis=-1)


def from_draws(distances: np.ndarray) -> Estimate:
    """`summarise` for one distance."""
    return Estimate(*summarise(distances).tolist())
