"""Stand-ins for the parse and the lexicon that know nothing of the language.

If a model does as well with one of these, it gains nothing from the real thing.
"""

import zlib
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from absa_lib.batching.item import Item
from absa_lib.data.corpus import ROOT, Split
from absa_lib.graphs.tree import Vector, random_tree
from absa_lib.models.settings import Settings

TREE_VARIANTS = {
    "random-tree": {"tree": "random"},
    "chain": {"tree": "chain"},
    "no-edges": {"tree": "none"},
}


@dataclass(frozen=True, kw_only=True)
class TreeConfig(Settings):
    """A model whose config is one of these can be given other arcs. The tags stay the parser's."""

    tree: Literal["parsed", "random", "chain", "none"] = "parsed"

    def rewired(self, split: Split) -> Split:
        if self.tree == "parsed":
            return split
        sentences = [s._replace(heads=tuple(self._heads(s.words))) for s in split.sentences]
        return replace(split, sentences=sentences)

    def _heads(self, words: tuple[str, ...]) -> list[int]:
        if self.tree == "random":  # a text has the same tree in every split and run
            rng = np.random.default_rng(zlib.crc32(" ".join(words).encode()))
            return random_tree(len(words), rng)
        return [ROOT, *range(len(words) - 1)] if self.tree == "chain" else [ROOT] * len(words)


class ShuffledLexicon(nn.Module):
    """Each listed word takes the score of a listed training word, drawn by a hash of its own."""

    pool: Tensor

    def __init__(self, train: Split) -> None:
        super().__init__()
        scores = train.vocabulary.scores[np.unique(train.word_rows())]
        listed = np.sort(scores[scores != 0]) if scores.any() else scores
        self.register_buffer("pool", torch.from_numpy(listed))

    def forward(self, item: Item) -> Vector:
        keys = item.vocabulary.keys[item.vocabulary.rows(item.sentence.words)]
        return self.pool.cpu().numpy()[keys % len(self.pool)] * (item.scores != 0)
