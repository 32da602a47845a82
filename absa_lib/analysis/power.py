"""The smallest difference in accuracy that a test set can show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from absa_lib.analysis.findings import listed
from absa_lib.analysis.published import main_table, published_scores
from absa_lib.analysis.significance import Effect, Evidence, Variance
from absa_lib.analysis.tables import MISSING, NONE
from absa_lib.data.catalogue import dataset_title
from absa_lib.models import PAPERS, get_model

SEEDS = {"3 seeds": 3, "20 seeds": 20, "Endless seeds": math.inf}


@dataclass(frozen=True)
class Noise:
    """The variance of a difference between two models on one test set."""

    of_one_seed: float
    of_sentences: float

    def smallest(self, seeds: float) -> float:
        """The least difference that our paired test would call significant."""
        of_seeds = Variance(self.of_one_seed / seeds, seeds - 1)
        return Effect(0, of_seeds, Variance(self.of_sentences, math.inf)).half_width()


def printed_margin(paper: str, dataset: str) -> float | None:
    """A paper's lead over the best other model of its main table."""
    found = {m: published_scores(m, dataset, paper=paper) for m in main_table(paper)[0]}
    printed = {model: scores.accuracy for model, scores in found.items() if scores}
    return printed.pop(paper) - max(printed.values()) if paper in printed else None


class Power:
    """Each test set's noise: the mean over every pair of a paper's model and another model."""

    def __init__(self, evidence: Evidence, models: Sequence[str]) -> None:
        self.datasets = list(evidence.answers)
        self.pairs: dict[str, list[Effect]] = {}
        pairs = [pair for pair in combinations(models, 2) if set(pair) & set(PAPERS)]
        for dataset in self.datasets:
            effects = (evidence.effect([one], [other], [dataset]) for one, other in pairs)
            if found := list(filter(None, effects)):
                self.pairs[dataset] = found
        self.noise = {
            dataset: Noise(
                float(np.mean([e.of_seeds.value * len(e.by_seed) for e in effects])),
                float(np.mean([e.of_sentences.value for e in effects])),
            )
            for dataset, effects in self.pairs.items()
        }

    def table(self) -> pd.DataFrame:
        rows = []
        for dataset in self.datasets:
            noise, margins = self.noise.get(dataset), [printed_margin(p, dataset) for p in PAPERS]
            rows.append(
                [
                    dataset_title(dataset),
                    len(self.pairs.get(dataset, ())),
                    *(f"{noise.smallest(n):.1f}" if noise else MISSING for n in SEEDS.values()),
                    *(NONE if margin is None else f"{margin:+.2f}" for margin in margins),
                ]
            )
        leads = [f"{get_model(paper).title}'s lead" for paper in PAPERS]
        return pd.DataFrame(rows, columns=["Dataset", "Pairs", *SEEDS, *leads])

    def finding(self, seeds: int = 20) -> str:
        if not self.noise:
            return "The runs from which to measure the noise are missing."
        least = {dataset: noise.smallest(seeds) for dataset, noise in self.noise.items()}
        text = (
            f"With {seeds} seeds, two models must differ by {min(least.values()):.1f} to "
            f"{max(least.values()):.1f} points, by dataset, for one test set to tell them apart."
        )
        leads = {
            (p, d): m for p in PAPERS for d in least if (m := printed_margin(p, d)) is not None
        }
        if not leads:
            return text
        clear = [
            f"{get_model(paper).title}'s on {dataset_title(dataset)}"
            for (paper, dataset), lead in leads.items()
            if lead > least[dataset]
        ]
        return (
            f"{text} The papers' {len(leads)} printed leads over their best baselines run from "
            f"{min(leads.values()):+.2f} to {max(leads.values()):+.2f}. "
            + (f"Only {listed(clear)} would show." if clear else "None is that large.")
        )
