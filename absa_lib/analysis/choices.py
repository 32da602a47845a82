"""What each model gives and what it costs, and which to use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from absa_lib.analysis import robustness
from absa_lib.analysis.answers import Answers
from absa_lib.analysis.contest import lead
from absa_lib.analysis.entries import setup_of
from absa_lib.analysis.findings import listed
from absa_lib.analysis.scores import Result
from absa_lib.analysis.significance import Evidence
from absa_lib.analysis.speed import Timings
from absa_lib.analysis.tables import MISSING, model_columns
from absa_lib.data.catalogue import OTHER_DOMAIN

PREDICTIONS = 10_000


class Measure(NamedTuple):
    heading: str
    axis: str
    form: str


MEASURES = {
    "accuracy": Measure("Accuracy", "Mean held-out accuracy (%)", "{:.1f}"),
    "ars": Measure("ARS", "Mean ARS on ARTS (%)", "{:.1f}"),
    "training": Measure("Training (s)", "Seconds to train", "{:,.0f}"),
    "prediction": Measure(
        "Prediction (s)", f"Seconds to predict {PREDICTIONS:,} aspects", "{:.1f}"
    ),
}


@dataclass(frozen=True)
class Choices:
    measures: pd.DataFrame
    """A row per entry, the most accurate first. A mean that lacks a dataset is empty."""
    evidence: Evidence

    @classmethod
    def of(
        cls,
        results: Sequence[Result],
        models: Sequence[str],
        answers: Mapping[str, Answers | None],
        stored: Mapping[str, Answers],
        timings: Timings,
    ) -> "Choices":
        """`stored` has the answers to ARTS. *Majority* reads nothing, and is no choice."""
        models = [model for model in models if model != "majority"]
        evidence = Evidence(results, answers)
        grids = {
            d: robustness.arts(evidence, models, d, stored) for d in answers if d in OTHER_DOMAIN
        }
        ars = {
            dataset: {row.model: grid.mean(row, robustness.ARS) for row in grid.rows}
            for dataset, grid in grids.items()
        }
        columns = {
            "accuracy": evidence.mean_accuracy(models),
            "ars": pd.DataFrame(ars).mean(axis=1, skipna=False),
            "training": {entry: timings.training_seconds(entry, evidence) for entry in models},
            "prediction": {e: PREDICTIONS / timings.measured(e, "prediction") for e in models},
        }
        measures = pd.DataFrame(columns, index=models, dtype=float)
        return cls(measures.sort_values("accuracy", ascending=False, kind="stable"), evidence)

    @property
    def ranked(self) -> list[str]:
        """The models that have their runs, the most accurate first."""
        return list(self.measures.accuracy.dropna().index)

    def affordable(self) -> list[str]:
        """Those of them that fine-tune no encoder."""
        return [model for model in self.ranked if not setup_of(model).fine_tunes]

    def unbeaten(self, merit: str, cost: str) -> pd.DataFrame:
        """The models that no cheaper one beats, the cheapest first."""
        known = self.measures.dropna(subset=[merit, cost]).sort_values(cost)
        return known[known[merit] == known[merit].cummax()]

    def table(self) -> pd.DataFrame:
        rows = [
            [*model_columns(model), *(self._text(model, name) for name in MEASURES)]
            for model in self.measures.index
        ]
        headings = (measure.heading for measure in MEASURES.values())
        return pd.DataFrame(rows, columns=["Model", "Fidelity", *headings])

    def advice(self) -> str:
        """A list in Markdown, and then the models that it cannot judge."""
        if not (affordable := self.affordable()):
            return "The runs for a recommendation are missing."
        usual, best = affordable[0], self.ranked[0]
        lines = [
            f"- **Start with `{usual}`.** It was the most accurate of the models that need no "
            f"pretrained encoder. {self._profile(usual, affordable[1:2])}"
        ]
        if best != usual:
            lines.append(
                f"- **For the best accuracy, use {_typed(best)}.** {self._profile(best, [usual])}"
            )
        if (light := next(e for e in self.ranked if not setup_of(e).encoder)) not in (usual, best):
            lines.append(
                f"- **To train once and predict often, try {_typed(light)}.** It needs the encoder "
                f"only to train. {self._profile(light, [usual])}"
            )
        ars = self.measures.ars[affordable].dropna()
        if len(ars) and (robust := str(ars.idxmax())) != usual:
            lines.append(
                f"- **If your sentences mix polarities, try `{robust}` too.** It has the best ARS "
                f"without a pretrained encoder. {self._profile(robust)}"
            )
        lacking = [_typed(m) for m in self.measures.index[self.measures.accuracy.isna()]]
        return "\n".join(lines) + (
            f"\n\nRuns are missing for {listed(lacking)}." if lacking else ""
        )

    def _text(self, model: str, measure: str) -> str:
        value = self.measures[measure][model]
        return MISSING if np.isnan(value) else MEASURES[measure].form.format(value)

    def _profile(self, model: str, rivals: Sequence[str] = ()) -> str:
        accuracy, ars, training, prediction = (self._text(model, name) for name in MEASURES)
        scores = f"Its accuracy is {accuracy}" + (
            "." if ars == MISSING else f", and its ARS is {ars}."
        )
        costs = (
            f"It trains in {training} seconds, and predicts {PREDICTIONS:,} aspects in "
            f"{prediction} seconds."
        ) * (MISSING not in (training, prediction))
        leads = (lead(self.evidence, model, rival) for rival in rivals)
        return " ".join(filter(None, [scores, costs, *leads]))


def _typed(entry: str) -> str:
    """As the `absa` command takes it."""
    return f"`{entry.replace('/', ' --variant ')}`"
