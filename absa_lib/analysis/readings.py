"""Choosing among readings of a paper. This module sees validation scores only."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from absa_lib.analysis.intervals import Interval, t_interval
from absa_lib.analysis.scores import Result
from absa_lib.models.settings import Value

CLOSEST = "closest"


@dataclass(frozen=True)
class Reading:
    """One change to the reading closest to a paper's text."""

    text: str
    settings: Mapping[str, Value]


@dataclass(frozen=True)
class Search:
    """The runs of each reading, paired with the closest reading's by dataset and seed."""

    readings: Mapping[str, Reading]
    scores: pd.DataFrame
    """Validation scores, with a row per dataset and seed and a column per reading."""

    @classmethod
    def of(
        cls,
        readings: Mapping[str, Reading],
        pairs: Iterable[tuple[str, int]],
        results: Iterable[Result],
    ) -> "Search":
        index = pd.MultiIndex.from_tuples(list(pairs), names=["dataset", "seed"])
        scores = pd.DataFrame(index=index, columns=[CLOSEST, *readings], dtype=float)
        for name, record in results:
            scores.loc[(record.dataset, record.seed), name] = record.scores("validation").mean
        return cls(readings, scores)

    @property
    def gains(self) -> pd.DataFrame:
        return self.scores[list(self.readings)].sub(self.scores[CLOSEST], axis=0)

    def gain(self, reading: str) -> Interval | None:
        """Nothing until every planned pair has been run."""
        gains = self.gains[reading]
        return None if gains.isna().any() else t_interval(gains)

    @property
    def complete(self) -> bool:
        return bool(self.scores.notna().all(axis=None))

    def winners(self) -> list[str]:
        """The readings whose interval lies above zero; of rivals for one setting, the best."""
        gains = {name: gain for name in self.readings if (gain := self.gain(name)) and gain.low > 0}
        winners: list[str] = []
        taken: set[str] = set()
        for name in sorted(gains, key=lambda name: -gains[name].mean):
            if taken.isdisjoint(self.readings[name].settings):
                winners.append(name)
                taken.update(self.readings[name].settings)
        return winners

    def adopted(self) -> dict[str, Value]:
        """What the model's `adopted` must be."""
        return {k: v for name in self.winners() for k, v in self.readings[name].settings.items()}
