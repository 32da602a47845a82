"""The structured dependency tree of the SDTGCN paper, Section 3.3."""

from collections.abc import Sequence

import numpy as np

from absa_lib.graphs.tree import Mask, Matrix, Vector

PIVOTAL_TAGS = ("JJ", "RB", "NN", "CC")
"""Adjectives, adverbs (`not` among them), nouns and conjunctions, by how their tags start."""

PHRASE_TAGS = ("DT", "PDT", "PRP", "POS", "CD")
"""The rest of a noun phrase: determiners, pronouns, possessives and numbers."""


def position_matrix(aspect: Mask) -> Matrix:
    """P, Eq. (2). Distances run from the aspect's first word."""
    closeness = 1 / (np.abs(np.arange(len(aspect)) - aspect.argmax()) + 1)
    i, j = aspect[:, None], aspect[None, :]
    close_i, close_j = closeness[:, None], closeness[None, :]
    return np.where(i, np.where(j, 1, close_j), np.where(j, close_i, (close_i + close_j) / 2))


def sentiment_matrix(scores: Vector) -> Matrix:
    """E, Eqs. (3) and (4)."""
    return scores[:, None] + scores[None, :]


def aspect_matrix(aspect: Mask) -> Matrix:
    """A, Eq. (5)."""
    return (aspect[:, None] | aspect[None, :]).astype(np.float32)


def adjacency_weights(d: Matrix, aspect: Mask, scores: Vector) -> Matrix:
    """W_adj, Eq. (6)."""
    return d * (position_matrix(aspect) + sentiment_matrix(scores) + aspect_matrix(aspect))


def pivotal_words(tags: Sequence[str], aspect: Mask, whole_phrases: bool = False) -> Mask:
    """The pivotal set of Section 3.3.2."""
    pivotal = PIVOTAL_TAGS + PHRASE_TAGS if whole_phrases else PIVOTAL_TAGS
    return aspect | np.array([tag.startswith(pivotal) for tag in tags])


def subadjacency_weights(distance: Matrix, pivotal: Mask, distant_only: bool = False) -> Matrix:
    """W_sub, Eq. (7). `distant_only` leaves out the pairs that D already joins."""
    pivots = pivotal[:, None].astype(int) + pivotal[None, :]  # how many of the two: 0, 1 or 2
    weights = np.where(pivots > 0, pivots - distance / len(pivotal), 0)
    return weights * (distance > 1) if distant_only else weights
