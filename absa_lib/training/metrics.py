"""Scores, in percent, from a confusion matrix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from absa_lib.data.examples import LABELS


class Scores(NamedTuple):
    accuracy: float
    macro_f1: float

    @property
    def mean(self) -> float:
        """What a checkpoint is chosen by."""
        return (self.accuracy + self.macro_f1) / 2


def confusion(labels: NDArray[np.int64], predictions: NDArray[np.int64]) -> NDArray[np.int64]:
    """Counts with a row per true label and a column per prediction."""
    classes = len(LABELS)
    return np.bincount(labels * classes + predictions, minlength=classes**2).reshape(classes, -1)


def score(matrix: ArrayLike) -> Scores:
    """Macro-F1 is the mean over the classes that occur or are predicted."""
    counts = np.asarray(matrix)
    either = counts.sum(axis=0) + counts.sum(axis=1)
    f1 = 2 * counts.diagonal()[either > 0] / either[either > 0]
    return Scores(float(100 * counts.trace() / counts.sum()), float(100 * f1.mean()))
