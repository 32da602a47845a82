"""Intervals over seeds. With few seeds, Student's t holds its level and a bootstrap does not."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

LEVEL = 0.95


class Interval(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        """As a difference, with its signs."""
        return "{:+z.1f} ({:+z.1f} to {:+z.1f})".format(*self)


def t_interval(values: ArrayLike) -> Interval:
    """The mean and its 95% interval, which one value leaves unbounded."""
    sample = np.asarray(values, dtype=float)
    mean, half = float(sample.mean()), math.inf
    if len(sample) > 1:
        quantile = stdtrit(len(sample) - 1, (1 + LEVEL) / 2)
        half = float(quantile * sample.std(ddof=1) / math.sqrt(len(sample)))
    return Interval(mean, mean - half, mean + half)
