"""Counts that describe a dataset without quoting it."""

from collections import defaultdict

import numpy as np
import pandas as pd

from absa_lib.data.corpus import Dataset, Split
from absa_lib.data.examples import LABELS

STATISTICS_COLUMNS = [
    "dataset",
    "split",
    *LABELS,
    "sentences",
    "tokens",
    "mixed_percent",  # of examples, those whose sentence has another label too
    "vector_percent",  # of tokens, those with a vector
    "lexicon_percent",  # of tokens, those with a score
]


def describe(dataset: Dataset) -> pd.DataFrame:
    """A row per split and per validation fold: the rows of datasets.csv."""
    splits = {name: split for name, split in dataset.splits.items() if name != "cases"}
    splits |= {f"fold-{fold}": dataset.hold_out(fold)[1] for fold in range(max(dataset.folds) + 1)}
    rows = [(dataset.name, name, *_counts(split)) for name, split in splits.items()]
    return pd.DataFrame(rows, columns=STATISTICS_COLUMNS).round(2)


def _counts(split: Split) -> tuple[float, ...]:
    vocabulary = split.vocabulary
    words = split.word_rows()
    labels_of = defaultdict(set)
    for aspect in split.aspects:
        labels_of[aspect.sentence].add(aspect.label)
    return (
        *np.bincount(split.labels, minlength=len(LABELS)).tolist(),
        len(split.sentences),
        len(words),
        100 * np.mean([len(labels_of[aspect.sentence]) > 1 for aspect in split.aspects]),
        100 * vocabulary.vectors.any(axis=1)[words].mean(),
        100 * (vocabulary.scores[words] != 0).mean(),
    )
