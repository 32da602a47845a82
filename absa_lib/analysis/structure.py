"""What the graphs are like, for one example and over a split."""

import numpy as np
import pandas as pd

from absa_lib.batching.item import Item, all_items
from absa_lib.data.corpus import Split
from absa_lib.graphs.structured import adjacency_weights
from absa_lib.graphs.tree import random_tree, tree_distance

FARTHEST = 8


def opinion_reach(split: Split, seeds: int) -> pd.DataFrame:
    """The percentage of aspects within some steps of their strongest adjective in the lexicon.

    Steps run along the sentence, the parse tree, or a random tree drawn anew for each seed.
    """
    pairs = [(item, word) for item in all_items(split) if (word := _opinion_word(item)) is not None]
    steps = {
        ("Word order", 0): [abs(item.offsets[word]) for item, word in pairs],
        ("Parse tree", 0): [
            tree_distance(item.sentence.heads)[word, item.aspect].min() for item, word in pairs
        ],
    }
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        steps["Random tree", seed] = [
            tree_distance(random_tree(len(item), rng))[word, item.aspect].min()
            for item, word in pairs
        ]
    rows = [
        (path, seed, limit, 100 * np.mean(np.array(distances) <= limit))
        for (path, seed), distances in steps.items()
        for limit in range(1, FARTHEST + 1)
        if distances
    ]
    return pd.DataFrame(rows, columns=["path", "seed", "steps", "percent"])


def _opinion_word(item: Item) -> int | None:
    adjective = np.array([tag.startswith("JJ") for tag in item.sentence.tags])
    strength = np.abs(item.scores) * (adjective & ~item.aspect)
    return int(strength.argmax()) if strength.any() else None


def signed_degrees(split: Split) -> np.ndarray:
    """1 + the sum of each row of W_adj, over every example: the usual divisor of a GCN."""
    weights = (adjacency_weights(item.tree, item.aspect, item.scores) for item in all_items(split))
    return np.concatenate([1 + w_adj.sum(axis=1) for w_adj in weights])
