"""What follows from the dependency tree and the aspect's place in the sentence."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from jaxtyping import Bool, Float

from absa_lib.data.corpus import ROOT

Matrix = Float[np.ndarray, "tokens tokens"]
Vector = Float[np.ndarray, " tokens"]
Mask = Bool[np.ndarray, " tokens"]


def adjacency(heads: Sequence[int]) -> Matrix:
    """D: 1 on the diagonal and, in both directions, for each arc. SDTGCN's Eq. (1)."""
    d = np.eye(len(heads), dtype=np.float32)
    for word, head in enumerate(heads):
        if head != ROOT:
            d[word, head] = d[head, word] = 1
    return d


def tree_distance(heads: Sequence[int]) -> Matrix:
    """The number of arcs between two words. The roots of a forest hang from one unseen node."""
    # Row i marks word i and its ancestors. The path from i to j is what only one of them marks.
    lineage = np.zeros((len(heads), len(heads)), dtype=np.float32)
    for word in range(len(heads)):
        ancestor = word
        while ancestor != ROOT and not lineage[word, ancestor]:
            lineage[word, ancestor] = 1
            ancestor = heads[ancestor]
    depth = lineage.sum(axis=1)
    return depth[:, None] + depth - 2 * lineage @ lineage.T


def span_offsets(length: int, start: int, stop: int) -> Vector:
    """Each token's distance from the aspect: negative before it, 0 on it, positive after it."""
    position = np.arange(length, dtype=np.float32)
    return position - position.clip(start, stop - 1)


def position_decay(length: int, start: int, stop: int) -> Vector:
    """ASGCN's weight q: 0 on the aspect, elsewhere 1 - distance / number of context words."""
    distance = np.abs(span_offsets(length, start, stop))
    return (distance > 0) * (1 - distance / max(length - (stop - start), 1))


def random_tree(length: int, rng: np.random.Generator) -> list[int]:
    """Heads of a tree that knows no grammar: in a random order, each word joins an earlier one."""
    order = rng.permutation(length).tolist()
    heads = [ROOT] * length
    for place in range(1, length):
        heads[order[place]] = order[rng.integers(place)]
    return heads
