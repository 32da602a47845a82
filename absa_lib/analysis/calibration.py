"""Does the rule for verdicts hold its error rate? Simulated studies in which no model is better."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from absa_lib.analysis.answers import Answers
from absa_lib.analysis.claims import Verdicts, corrected_level
from absa_lib.analysis.intervals import LEVEL
from absa_lib.analysis.significance import Effect

Design = Sequence[tuple[int, Sequence[int]]]
"""For each dataset of a claim: its seeds, and each test example's sentence."""

SKILL, TASTE, NOISE = 1.0, 0.4, 0.6
"""A run is right where skill + a sentence's ease + its model's taste for it + the run's luck +
noise is positive. All but skill are normal, and ease has a deviation of 1. So a run gets about 79%
right, and two of a model's runs differ on about 15% of the examples."""
LUCKS = {"None": 0.0, "About 1 point": 0.045, "About 3 points": 0.13}
"""By the deviation that they add to a run's accuracy."""


class Rates(NamedTuple):
    alone: float
    """The share of uncorrected intervals that miss the truth."""
    corrected: float
    """The share of studies in which any corrected interval does."""


def equal_models(design: Design, luck: float, rng: np.random.Generator) -> Effect:
    def gains(seeds: int, sentences: Sequence[int]) -> NDArray[np.float64]:
        ease, *tastes = rng.normal(size=(3, len(sentences)))[:, sentences]
        one, other = (
            SKILL + ease + TASTE * taste + luck * rng.normal(size=(seeds, 1))
            > NOISE * rng.standard_normal((seeds, len(sentences)), np.float32)
            for taste in tastes
        )
        return 100.0 * one - 100.0 * other

    return Effect.mean_of([Effect.paired(gains(*test), test[1]) for test in design])


def error_rates(designs: Sequence[Design], luck: float, studies: int, claims: int = 0) -> Rates:
    """`claims` is the number to correct for, if some have no design."""
    rng = np.random.default_rng(0)
    p = np.array([[equal_models(d, luck, rng).p_value for d in designs] for _ in range(studies)])
    missed = p < 1 - corrected_level(claims or len(designs))
    return Rates(float(np.mean(p < 1 - LEVEL)), float(missed.any(axis=1).mean()))


def simulation(verdicts: Verdicts, answers: Mapping[str, Answers], studies: int) -> pd.DataFrame:
    """The rates with the seeds and the test sentences that each verdict has."""
    sentences = {name: np.array(test.sentences) for name, test in answers.items()}
    designs: list[Design] = [
        [(seeds, sentences[d]) for seeds, d in zip(v.seeds, v.claim.datasets, strict=True)]  # type: ignore[misc]
        for v in verdicts
        if v.effect
    ]
    rows = [
        (name, *(f"{rate:.1%}" for rate in error_rates(designs, luck, studies, len(verdicts))))
        for name, luck in LUCKS.items()
        if designs and studies
    ]
    columns = ["A seed's luck", "95% intervals that miss", "Studies with a false verdict"]
    return pd.DataFrame(rows, columns=columns)
