"""Ways to normalise a weighted graph. All stay finite when weights are negative or zero."""

from typing import Literal

import numpy as np

from absa_lib.graphs.tree import Matrix

Normalisation = Literal["absolute", "signed", "symmetric"]

LEAST_DIVISOR = 0.01


def normalise(graph: Matrix, method: Normalisation = "absolute") -> Matrix:
    """Divide by degrees. With no negative weight, `absolute` and `signed` are ASGCN's rule.

    - `absolute`: each row by 1 + the sum of its absolute values.
    - `signed`: each row by 1 + its sum, a divisor kept `LEAST_DIVISOR` away from zero.
    - `symmetric`: entry (i, j) by the geometric mean of the `absolute` divisors of i and j.
    """
    if method == "signed":
        degree = 1 + graph.sum(axis=1, keepdims=True)
        return graph / np.copysign(np.maximum(np.abs(degree), LEAST_DIVISOR), degree)
    degree = 1 + np.abs(graph).sum(axis=1, keepdims=True)
    return graph / (np.sqrt(degree * degree.T) if method == "symmetric" else degree)
