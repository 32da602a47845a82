"""Models trained on the spot and kept in memory, so that they can be asked about new text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from absa_lib.analysis.scores import METRICS
from absa_lib.data.corpus import Dataset, Split
from absa_lib.data.examples import LABELS
from absa_lib.errors import AbsaError
from absa_lib.models import get_model
from absa_lib.models.setup import Setup
from absa_lib.training.metrics import confusion, score
from absa_lib.training.predictor import Predictor
from absa_lib.training.trainer import train


@dataclass(frozen=True)
class LiveModels:
    """Each model's predictors, one per seed. What they say is averaged."""

    dataset: Dataset
    predictors: Mapping[str, Sequence[Predictor]]

    @classmethod
    def train(
        cls,
        models: Sequence[str],
        dataset: Dataset,
        seeds: int,
        epochs: int = 0,
        device: str = "auto",
    ) -> "LiveModels":
        if seeds < 1:
            raise AbsaError(f"seeds must be at least 1, not {seeds}.")
        setups = {model: Setup.of(get_model(model)).limited(epochs) for model in models}
        predictors = {
            model: [
                train(setup, dataset, seed, device=device, progress=True).predictor
                for seed in range(seeds)
            ]
            for model, setup in setups.items()
        }
        return cls(dataset, predictors)

    def test_scores(self) -> pd.DataFrame:
        """Each model's mean scores, above those of always predicting the commonest label."""
        test = self.dataset.splits["test"]
        commonest = np.bincount(self.dataset.splits["train"].labels).argmax()
        guesses = {
            get_model(model).title: [p.predictions(p.batches(test)) for p in predictors]
            for model, predictors in self.predictors.items()
        } | {f"Always {LABELS[commonest]}": [np.full(len(test), commonest)]}
        rows = [
            (name, *np.mean([score(confusion(test.labels, run)) for run in runs], axis=0).round(1))
            for name, runs in guesses.items()
        ]
        return pd.DataFrame(rows, columns=["Model", *METRICS.values()])

    def predict(self, split: Split) -> pd.DataFrame:
        """A row per example and model: the label, and each label's probability."""
        probabilities = {
            model: np.mean([p.probabilities(p.batches(split)) for p in predictors], axis=0)
            for model, predictors in self.predictors.items()
        }
        rows = [
            (
                " ".join(split.sentences[aspect.sentence].words[aspect.start : aspect.stop]),
                get_model(model).title,
                LABELS[table[example].argmax()],
                *(f"{probability:.0%}" for probability in table[example]),
            )
            for example, aspect in enumerate(split.aspects)
            for model, table in probabilities.items()
        ]
        return pd.DataFrame(
            rows, columns=["Aspect", "Model", "Prediction", *map(str.title, LABELS)]
        )

    def attention(self, split: Split, example: int) -> dict[str, list[float]]:
        """Each model's weight on each token of an example."""
        return {
            model: np.mean([p.attention(p.batches(split))[example] for p in runs], axis=0).tolist()
            for model, runs in self.predictors.items()
        }
