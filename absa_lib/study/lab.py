"""What a notebook's parameters ask for: some datasets, some seeds, and where runs are kept."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from absa_lib.analysis.answers import Answers
from absa_lib.analysis.readings import Search
from absa_lib.analysis.scores import Result
from absa_lib.analysis.statistics import describe
from absa_lib.data.catalogue import BENCHMARKS
from absa_lib.data.formats.table import Layout
from absa_lib.errors import AbsaError
from absa_lib.models import get_model
from absa_lib.models.setup import Setup
from absa_lib.records.record import Record
from absa_lib.records.run import Run
from absa_lib.records.store import Store
from absa_lib.study.compute import DEFAULT_COMPUTE, Compute
from absa_lib.study.data_source import DataSource
from absa_lib.study.experiment_folder import named_results, train_into
from absa_lib.study.plan import Cell
from absa_lib.study.project import RESULTS, project_root, user_path
from absa_lib.study.study import Study
from absa_lib.text.pipeline import DEFAULT_RESOURCES, Resources
from absa_lib.training.protocols import HELD_OUT, trained_under

ALL = "all"
USUAL_SEEDS = 3
"""For runs that the plan does not have."""


@dataclass(frozen=True, kw_only=True)
class Lab:
    """A run is taken from the study if the study has it, else from `out`, else trained into `out`.

    Folders are relative to the checkout, wherever the notebook was started.
    """

    dataset: str = ALL
    """A name or a file's path, several joined by commas, or `all` for the five benchmarks."""
    test: str = ""
    """For one file: its test file."""
    layout: Layout | None = None
    seeds: int = 0
    """Seeds 0 to `seeds` - 1. With 0, the plan's floor, and any more that the study has."""
    resources: Resources = DEFAULT_RESOURCES
    train: bool = True
    compute: Compute = DEFAULT_COMPUTE
    out: str = "experiments"
    results: str = RESULTS

    def __post_init__(self) -> None:
        if self.seeds < 0:
            raise AbsaError(f"seeds must be at least 0, not {self.seeds}.")
        for dataset in self.datasets:
            self.source.provenance(dataset)

    @cached_property
    def datasets(self) -> list[str]:
        if self.dataset.strip().lower() == ALL:
            return list(BENCHMARKS)
        is_one_file = Path(user_path(self.dataset)).is_file()
        typed = [self.dataset] if is_one_file else map(str.strip, self.dataset.split(","))
        test = self.test and user_path(self.test)
        return list(dict.fromkeys(self.source.add(user_path(t), test, self.layout) for t in typed))

    @cached_property
    def study(self) -> Study:
        return Study(project_root() / self.results)

    @cached_property
    def source(self) -> DataSource:
        return DataSource(self.resources)

    def on(self, datasets: Iterable[str]) -> "Lab":
        """The same, with other datasets of the catalogue."""
        return replace(self, dataset=",".join(datasets), test="", layout=None)

    def narrowed(self, datasets: Iterable[str]) -> "Lab":
        """With these datasets in place of `all`. Any that the reader has named stay."""
        return self.on(datasets) if self.dataset.strip().lower() == ALL else self

    def runs(self, setup: Setup, protocol: str = HELD_OUT) -> list[Result]:
        """The results of a setup on the chosen datasets."""
        return self.all_runs([setup], protocol)

    def all_runs(
        self, setups: Sequence[Setup], protocol: str = HELD_OUT, only: Container[str] | None = None
    ) -> list[Result]:
        """The same for several setups, and perhaps for `only` some of the datasets."""
        datasets = [name for name in self.datasets if only is None or name in only]
        cells = (Cell(s.variant, s, d, trained_under(protocol)) for s in setups for d in datasets)
        return self._collect([run for cell in cells for run in self._wanted(cell)])

    def compare(self, models: Sequence[str], epochs: int = 0) -> list[Result]:
        """The `held-out` results of several models, each with its defaults."""
        setups = [Setup.of(get_model(model)).limited(epochs) for model in models]
        return self.all_runs(setups)

    def answers(self) -> dict[str, Answers | None]:
        """Each test set's labels: the study's if it has them, else read now."""
        stored = self.study.answers()
        return {
            name: stored.get(name)
            or (Answers.of(self.source.load(name).splits["test"]) if self.train else None)
            for name in self.datasets
        }

    def planned(self, model: str, protocol: str) -> list[Result]:
        """The results of a model's default setup, on those datasets for which the plan has it."""
        setup = Setup.of(get_model(model))
        cells = (Cell(setup.variant, setup, dataset, protocol) for dataset in self.datasets)
        return self._collect([r for c in cells if self._floor(c) for r in self._wanted(c)])

    def search(self, model: str) -> Search:
        """The study's search among readings, whatever the reader's own settings."""
        experiment = self.study.readings_of(model)
        runs = [
            (cell.variant, run)
            for cell in experiment.cells()
            for run in cell.runs(experiment.target, self.study.source.provenance)
        ]
        self._train([run for _, run in runs if run.dataset in self.datasets], self.study.source)
        found = [Result(name, record) for name, run in runs if (record := self._find(run))]
        return experiment.search(found)

    def statistics(self) -> pd.DataFrame:
        """Each dataset's description: the study's if that applies, else counted now."""
        stored = self.study.statistics()
        parts = [stored[:0]]
        for dataset in self.datasets:
            if self.resources == DEFAULT_RESOURCES and dataset in set(stored.dataset):
                parts.append(stored[stored.dataset == dataset])
            elif self.train:
                parts.append(describe(self.source.load(dataset)))
        return pd.concat(parts[1:] or parts, ignore_index=True)

    def _floor(self, cell: Cell) -> int:
        (first,) = cell.runs(1, self.source.provenance)
        return self.study.floors.get(first, 0)

    def _wanted(self, cell: Cell) -> list[Run]:
        runs = cell.runs(self.seeds or self._floor(cell) or USUAL_SEEDS, self.source.provenance)
        if self.seeds:
            return runs
        target = max(experiment.target for experiment in self.study.plan)
        more = cell.runs(target, self.source.provenance)[len(runs) :]
        return runs + [run for run in more if self.study.store.find(run)]

    def _collect(self, runs: Sequence[Run]) -> list[Result]:
        self._train(runs, self.source)
        return named_results(map(self._find, runs))

    def _train(self, runs: Sequence[Run], source: DataSource) -> None:
        if self.train and (missing := self.study.store.missing(runs)):
            train_into(project_root() / self.out, missing, source, self.compute)

    def _find(self, run: Run) -> Record | None:
        """Without `train`, as in the book, a reader's runs are never shown."""
        record = self.study.store.find(run)
        return record or (Store(project_root() / self.out).find(run) if self.train else None)
