"""A test set without its text, so that the book can score runs with no benchmark at hand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from absa_lib.data.corpus import Split
from absa_lib.records.record import Record

NEGATIONS = ("not", "n't", "no", "never", "nothing", "none", "neither", "nor", "cannot", "without")


class Answers(NamedTuple):
    """Each field has a number per example."""

    labels: Sequence[int]
    sentences: Sequence[int]
    """In ARTS, an original and its perturbations count as one sentence."""
    lengths: Sequence[int] = ()
    """The tokens in its sentence."""
    negations: Sequence[int] = ()
    """Those of them that are `NEGATIONS`."""
    kinds: Sequence[int] = ()
    """In ARTS, its perturbation."""

    @classmethod
    def of(cls, test: Split) -> "Answers":
        texts = [test.sentences[aspect.sentence].words for aspect in test.aspects]
        return cls(
            test.labels.tolist(),
            [aspect.sentence for aspect in test.aspects],
            list(map(len, texts)),
            [sum(word.lower() in NEGATIONS for word in words) for words in texts],
        )

    def right(self, record: Record, split: str = "test") -> NDArray[np.bool_]:
        return np.asarray(record.predictions(split) == self.labels)


def arts_of(dataset: str) -> str:
    """The name that a dataset's ARTS goes by among the answers."""
    return f"{dataset}/arts"
