"""What `absa benchmark` measured, as tables for the book."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from absa_lib.analysis.entries import model_and_variant, setup_of, title_of
from absa_lib.analysis.grid import Grid, Row
from absa_lib.analysis.scores import Result
from absa_lib.analysis.significance import Evidence
from absa_lib.analysis.tables import MISSING, model_columns
from absa_lib.data.catalogue import dataset_title

BENCHMARK_FILE = "benchmark.json"
AUTHORS_FILE = "authors_timing.csv"


@dataclass
class Timings:
    machine: dict[str, str] = field(default_factory=dict)
    dataset: str = ""
    examples: int = 0
    """In its training set."""
    models: dict[str, dict[str, float]] = field(default_factory=dict)
    """Each one's `parameters`, its examples a second in `training` and in `prediction`, and any
    `lessons` that a teacher would add to the training set."""
    tasks: dict[str, float] = field(default_factory=dict)
    """Seconds, by what was done."""
    scale: list[dict[str, float]] = field(default_factory=list)
    """`examples`, `seconds` and `megabytes`, for each size of training set."""

    @classmethod
    def read(cls, folder: Path) -> "Timings":
        """A study's, or none."""
        path = folder / BENCHMARK_FILE
        return cls(**json.loads(path.read_text(encoding="utf-8"))) if path.exists() else cls()

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"

    def where(self) -> str:
        if not self.machine:
            return "The timings are missing: run `absa benchmark`."
        machine = "{device} with PyTorch {torch}".format(**self.machine)
        mixed = ", but for training in bfloat16 where that pays"
        return (
            f"Timed on {dataset_title(self.dataset)}, on {machine}, in float32"
            f"{mixed * (self.machine['precision'] == 'bfloat16')}."
        )

    def throughput(self, models: Sequence[str]) -> pd.DataFrame:
        columns = {"parameters": "Parameters", "training": "Training", "prediction": "Prediction"}
        rows = [
            model_columns(model)
            + [
                f"{self.models[model][c]:,.0f}" if model in self.models else MISSING
                for c in columns
            ]
            for model in models
        ]
        return pd.DataFrame(rows, columns=["Model", "Fidelity", *columns.values()])

    def measured(self, entry: str, what: str) -> float:
        """A figure of an entry's model, or NaN."""
        return self.models.get(model_and_variant(entry)[0], {}).get(what, math.nan)

    def training_seconds(self, entry: str, evidence: Evidence) -> float:
        """The time for an epoch, by the epochs that an entry's runs on the same dataset took.

        A teacher adds its training and its labelling, and its lessons lengthen each epoch.
        """
        runs = evidence.runs(entry, self.dataset).values()
        epochs = np.mean([len(run.curve["loss"]) for run in runs] or math.nan)
        lessons = teaching = 0.0
        if teacher := setup_of(entry).teacher:
            name, lessons = teacher.model.name, self.measured(entry, "lessons")
            teaching = teacher.recipe.most_epochs * self.examples / self.measured(name, "training")
            teaching += lessons / self.measured(name, "prediction")
        epoch = (self.examples + lessons) / self.measured(entry, "training")
        return teaching + float(epochs) * epoch

    def speed_up(self, fast: str, slow: str) -> str:
        """Of prediction."""
        times = self.measured(fast, "prediction") / self.measured(slow, "prediction")
        if math.isnan(times):
            return f"The timings of {title_of(fast)} and {title_of(slow)} are missing."
        return (
            f"{title_of(fast)} trains {self.measured(fast, 'parameters'):,.0f} parameters, and "
            f"predicts {times:.0f} times as fast as {title_of(slow)}."
        )

    def task_table(self) -> pd.DataFrame:
        rows = [(task, f"{seconds:.1f}") for task, seconds in self.tasks.items()]
        return pd.DataFrame(rows, columns=["Task", "Seconds"])

    def scale_table(self) -> pd.DataFrame:
        rows = [
            (
                f"{size['examples']:,}",
                f"{size['seconds']:.1f}",
                f"{1000 * size['seconds'] / size['examples']:.2f}",
                f"{size['megabytes']:,.0f}",
            )
            for size in self.scale
        ]
        return pd.DataFrame(rows, columns=["Examples", "Seconds", "ms per example", "Peak MB"])


def by_precision(results: Sequence[Result], models: Sequence[str], datasets: Sequence[str]) -> Grid:
    """Each model's `held-out` accuracy, apart for the precisions that its seeds were trained in."""
    evidence = Evidence(results, {})

    def values(row: Row, dataset: str) -> list[float]:
        runs = evidence.runs(row.model, dataset).values()
        return [r.scores("test").accuracy for r in runs if r.environment["precision"] == rows[row]]

    rows = {
        Row(f"{title_of(model)}, {precision}", model): precision
        for model in models
        for precision in ("float32", "bfloat16")
    }
    columns = {name: dataset_title(name) for name in datasets}
    return Grid.of(list(rows), columns, "Accuracy (%)", values)


def beside_authors(folder: Path) -> pd.DataFrame:
    """The median seconds for an epoch of ASGCN, in its authors' code and in ours."""
    if not (folder / AUTHORS_FILE).exists():
        return pd.DataFrame()
    timed = pd.read_csv(folder / AUTHORS_FILE).groupby(["dataset", "machine"], sort=False)
    rows = [
        (dataset_title(dataset), machine, f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}")
        for (dataset, machine), theirs, ours in timed[["authors", "ours"]].median().itertuples()
    ]
    return pd.DataFrame(
        rows, columns=["Dataset", "Machine", "Authors' (s)", "Ours (s)", "Times as fast"]
    )
