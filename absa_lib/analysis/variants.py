"""One model beside changed forms of itself: ablations, depths, controls and parses."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from absa_lib.analysis.entries import entry_of, model_and_variant
from absa_lib.analysis.findings import listed
from absa_lib.analysis.grid import Grid, Row
from absa_lib.analysis.published import published_scores
from absa_lib.analysis.scores import METRICS, Result
from absa_lib.analysis.significance import TESTED, UNCLEAR, Evidence, tested
from absa_lib.data.catalogue import dataset_title
from absa_lib.models import get_model
from absa_lib.records.record import Record


@dataclass(frozen=True)
class Variants:
    model: str
    titles: Mapping[str, str]
    """Of each variant, or of another model's entry, as it would stand within a sentence."""
    reference: str
    """The variant that the others are tested against."""
    results: Sequence[Result]
    evidence: Evidence

    @property
    def datasets(self) -> list[str]:
        return list(self.evidence.answers)

    def measure(self, what: str, of_run: Callable[[Record], float]) -> Grid:
        def values(row: Row, dataset: str) -> list[float]:
            return list(map(of_run, self.evidence.runs(self._entry(row.variant), dataset).values()))

        models = {name: model_and_variant(self._entry(name))[0] for name in self.titles}
        rows = [Row(title, models[variant], variant) for variant, title in self.titles.items()]
        return Grid.of(rows, {name: dataset_title(name) for name in self.datasets}, what, values)

    def scores(self, metric: str = "accuracy", printed: bool = False) -> Grid:
        what = f"{METRICS[metric]} (%)"
        grid = self.measure(what, lambda record: getattr(record.scores("test"), metric))
        found = {
            (row, dataset): getattr(scores, metric)
            for row, dataset in grid.values
            if printed and (scores := published_scores(self.model, dataset, row.variant))
        }
        return replace(grid, printed=found)

    def similarity(self, layer: int = -1) -> Grid:
        """How alike two tokens' states are after a layer. Layer 0 is the encoder."""
        return self.measure("Cosine of two tokens' states", lambda run: run.similarity[layer])

    def changes(self) -> pd.DataFrame:
        """Each variant's gain in accuracy over the reference."""
        rows = [[self.titles[variant], *cells] for variant, cells in self._tested.items()]
        return pd.DataFrame(rows, columns=[f"Against {self.titles[self.reference]}", *TESTED])

    def finding(self) -> str:
        title = get_model(self.model).title
        if not self._covered:
            return f"**{title}.** The runs to compare are missing."
        tests = {self.titles[variant]: cells for variant, cells in self._tested.items()}
        reference = self.titles[self.reference]
        clear = [f"{name} is {word}" for name, (*_, word) in tests.items() if word != UNCLEAR]
        verdict = f"{listed(clear)} than" if clear else "nothing differs clearly from"
        gains = "; ".join(f"{name}, {gain}" for name, (gain, *_) in tests.items())
        lacking = [dataset_title(name) for name in self.datasets if name not in self._covered]
        return (
            f"**{title}: {verdict} {reference}.** Gains in accuracy on "
            f"{listed(map(dataset_title, self._covered))}: {gains}."
            + (f" Runs are missing on {listed(lacking)}." if lacking else "")
        )

    def smoothing(self) -> str:
        """The similarity of the first variant's last layer beside the last variant's."""
        title, last, encoder = get_model(self.model).title, self.similarity(), self.similarity(0)
        ends = last.rows[0], last.rows[-1]
        if not (both := [d for d in self.datasets if all(last.values[row, d] for row in ends)]):
            return f"**{title}.** The runs to compare are missing."

        def spread(grid: Grid, row: Row) -> str:
            """A run whose units have died is far from the rest, and a mean would hide that."""
            runs = [value for dataset in both for value in grid.values[row, dataset]]
            return f"{np.median(runs):.2f} ({min(runs):.2f} to {max(runs):.2f})"

        shallow, deep, start = (
            spread(grid, row)
            for grid, row in ((last, ends[0]), (last, ends[1]), (encoder, ends[1]))
        )
        return (
            f"**{title}.** On {listed(map(dataset_title, both))}, the cosine at the last layer is "
            f"{shallow} with {ends[0].title} and {deep} with {ends[1].title}. In the "
            f"deeper model's BiLSTM it is {start}."
        )

    def _entry(self, variant: str) -> str:
        return entry_of(self.model, variant)

    @cached_property
    def _covered(self) -> list[str]:
        return self.evidence.covered(list(map(self._entry, self.titles)))

    @cached_property
    def _tested(self) -> dict[str, list[str]]:
        reference = [self._entry(self.reference)]
        others = (variant for variant in self.titles if variant != self.reference)
        return tested(
            {v: self.evidence.effect([self._entry(v)], reference, self._covered) for v in others}
        )
