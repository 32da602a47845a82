"""Does one model beat another? An interval that reflects both the seeds and the test sentences."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from absa_lib.analysis.answers import Answers
from absa_lib.analysis.entries import model_and_variant
from absa_lib.analysis.intervals import LEVEL, Interval
from absa_lib.analysis.scores import Result
from absa_lib.analysis.tables import MISSING, model_columns
from absa_lib.models.base import DEFAULT
from absa_lib.records.record import Record
from absa_lib.training.protocols import HELD_OUT

TESTED = ("Gain (95% interval)", "p", "Verdict")
BETTER, WORSE, UNCLEAR = "better", "worse", "no clear difference"


class Variance(NamedTuple):
    value: float
    freedom: float

    @classmethod
    def of_mean(cls, parts: Sequence["Variance"]) -> "Variance":
        """Of the mean of independent estimates, with Satterthwaite's degrees of freedom."""
        total, spread = sum(v for v, _ in parts), sum(v**2 / df for v, df in parts)
        return cls(total / len(parts) ** 2, total**2 / spread if spread else math.inf)


@dataclass(frozen=True)
class Effect:
    """A difference in accuracy, in points, with each source of its variance."""

    mean: float
    of_seeds: Variance
    of_sentences: Variance
    by_seed: Sequence[float] = ()

    @classmethod
    def paired(cls, gains: NDArray[np.float64], sentences: Sequence[int]) -> "Effect":
        """From each seed's (row's) gain on each example. It needs two seeds and two sentences.

        Seeds and sentences are crossed random effects. The variance between seeds has their
        interaction in it already, so the sentences add only what lies beyond that.
        """
        seeds, examples = gains.shape
        clusters = np.unique(sentences, return_inverse=True)[1]
        by_seed = gains.mean(axis=1)
        totals = np.array([np.bincount(clusters, row) for row in gains - by_seed[:, None]])
        count = totals.shape[1]
        scale = count / (count - 1) / examples**2
        of_sentences = scale * np.square(totals.mean(axis=0)).sum()
        of_both = scale * totals.var(axis=0, ddof=1).sum() / seeds
        return cls(
            float(by_seed.mean()),
            Variance(max(by_seed.var(ddof=1) / seeds, of_both), seeds - 1),
            Variance(max(of_sentences - of_both, 0), count - 1),
            by_seed.tolist(),
        )

    @classmethod
    def mean_of(cls, effects: Sequence["Effect"]) -> "Effect":
        """Over independent test sets. `by_seed` has as many seeds as all of them have."""
        return cls(
            float(np.mean([effect.mean for effect in effects])),
            Variance.of_mean([effect.of_seeds for effect in effects]),
            Variance.of_mean([effect.of_sentences for effect in effects]),
            [sum(each) / len(each) for each in zip(*(e.by_seed for e in effects), strict=False)],
        )

    def less(self, points: float) -> "Effect":
        return replace(self, mean=self.mean - points, by_seed=[x - points for x in self.by_seed])

    @property
    def error(self) -> float:
        return math.sqrt(self.of_seeds.value + self.of_sentences.value)

    @property
    def freedom(self) -> float:
        """The parts' harmonic mean, by variance. Satterthwaite's is too bold for three seeds."""
        weighted = sum(v / df for v, df in (self.of_seeds, self.of_sentences))
        return self.error**2 / weighted if weighted else math.inf

    def half_width(self, level: float = LEVEL) -> float:
        return float(stdtrit(self.freedom, (1 + level) / 2)) * self.error

    def interval(self, level: float = LEVEL) -> Interval:
        half = self.half_width(level)
        return Interval(self.mean, self.mean - half, self.mean + half)

    @property
    def p_value(self) -> float:
        """Two-sided, of no difference."""
        if not self.error:
            return float(self.mean == 0)
        return float(2 * stdtr(self.freedom, -abs(self.mean) / self.error))


class Evidence:
    """The `held-out` runs, with the answers to their test sets."""

    def __init__(self, results: Iterable[Result], answers: Mapping[str, Answers | None]) -> None:
        self.answers = answers
        self._runs: dict[tuple[str, str, str], dict[int, Record]] = defaultdict(dict)
        for variant, record in results:
            if record.protocol == HELD_OUT:
                self._runs[record.model, variant, record.dataset][record.seed] = record

    @classmethod
    def of_models(
        cls, results: Iterable[Result], answers: Mapping[str, Answers | None]
    ) -> "Evidence":
        """From one variant of each model, whatever its name."""
        return cls([Result(DEFAULT, record) for _, record in results], answers)

    def runs(self, entry: str, dataset: str) -> dict[int, Record]:
        """By seed."""
        return self._runs[*model_and_variant(entry), dataset]

    def scores(self, entry: str, dataset: str, metric: str = "accuracy") -> list[float]:
        """Each seed's, on the test set."""
        return [getattr(run.scores("test"), metric) for run in self.runs(entry, dataset).values()]

    def mean_accuracy(self, entries: Iterable[str]) -> pd.Series:
        """Each entry's, over the datasets; empty if it lacks one."""
        means = {
            entry: np.mean([np.mean(self.scores(entry, name) or np.nan) for name in self.answers])
            for entry in entries
        }
        return pd.Series(means, dtype=float)

    def covered(self, entries: Sequence[str]) -> list[str]:
        """The datasets on which these entries can be tested against each other."""
        return [name for name in self.answers if self.effect(entries, [], [name])]

    def seeds(self, entries: Iterable[str], dataset: str) -> list[int]:
        """Those that every entry has."""
        return sorted(set.intersection(*(set(self.runs(entry, dataset)) for entry in entries)))

    def effect(
        self, better: Sequence[str], worse: Sequence[str], datasets: Iterable[str]
    ) -> Effect | None:
        """The mean accuracy of some entries, less that of any others, on the seeds of them all."""
        effects = []
        for dataset in datasets:
            test, seeds = self.answers.get(dataset), self.seeds([*better, *worse], dataset)
            if test is None or len(seeds) < 2 or len(set(test.sentences)) < 2:
                return None
            gains = np.zeros((len(seeds), len(test.labels)))
            for points, entries in ((100, better), (-100, worse)):
                for runs in (self.runs(entry, dataset) for entry in entries):
                    gains += np.array([test.right(runs[s]) for s in seeds]) * points / len(entries)
            effects.append(Effect.paired(gains, test.sentences))
        return Effect.mean_of(effects) if effects else None


def holm(p_values: Mapping[str, float]) -> dict[str, float]:
    """The p-values corrected for their number."""
    ranked = sorted(p_values, key=p_values.__getitem__)
    scaled = [min(1, p_values[name] * (len(ranked) - n)) for n, name in enumerate(ranked)]
    return dict(zip(ranked, np.maximum.accumulate(scaled).tolist(), strict=True))


def tested(gains: Mapping[str, Effect | None]) -> dict[str, list[str]]:
    """Each gain's interval, corrected p-value and verdict, as a table's cells."""
    found = {name: effect for name, effect in gains.items() if effect}
    cells = {name: [MISSING, "", ""] for name in gains}
    for name, p in holm({name: effect.p_value for name, effect in found.items()}).items():
        verdict = UNCLEAR if p >= 1 - LEVEL else BETTER if found[name].mean > 0 else WORSE
        cells[name] = [str(found[name].interval()), f"{p:.3f}" if p >= 1e-3 else "<0.001", verdict]
    return cells


def against(
    results: Sequence[Result],
    models: Sequence[str],
    reference: str,
    answers: Mapping[str, Answers | None],
) -> pd.DataFrame:
    """Each other model's gain over a reference, best first, from one variant of each."""
    evidence = Evidence.of_models(results, answers)
    gains = {m: evidence.effect([m], [reference], answers) for m in models if m != reference}
    cells = tested(gains)
    order = sorted(gains, key=lambda model: -getattr(gains[model], "mean", -math.inf))
    rows = [[*model_columns(model), *cells[model]] for model in order]
    return pd.DataFrame(rows, columns=["Model", "Fidelity", *TESTED])
