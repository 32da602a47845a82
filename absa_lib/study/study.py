"""A study: a plan, the records made for it, and the tables derived from them."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import pandas as pd

from absa_lib.analysis import comparison
from absa_lib.analysis.answers import Answers, arts_of
from absa_lib.analysis.claims import CLAIMS_FILE, Verdicts, read_claims
from absa_lib.analysis.entries import setup_of
from absa_lib.analysis.scores import Result
from absa_lib.analysis.significance import Evidence
from absa_lib.analysis.statistics import STATISTICS_COLUMNS, describe
from absa_lib.data.catalogue import BENCHMARKS, OTHER_DOMAIN, arts_file
from absa_lib.data.readers import arts_design
from absa_lib.data.sources import fetch
from absa_lib.errors import AbsaError, unknown
from absa_lib.files import write_text
from absa_lib.models import LIBRARY, PAPERS
from absa_lib.models.base import DEFAULT
from absa_lib.records.record import Record
from absa_lib.records.run import Run
from absa_lib.records.store import Store
from absa_lib.study.compute import DEFAULT_COMPUTE, Compute
from absa_lib.study.data_source import DataSource
from absa_lib.study.plan import PLAN_FILE, Experiment, read_plan
from absa_lib.study.project import RESULTS, project_root
from absa_lib.study.summary import write_summary
from absa_lib.study.sweep import sweep

STATISTICS_FILE = "datasets.csv"
ANSWERS_FILE = "answers.json"
VERDICTS_FILE = "claims.csv"
TABLES = "tables"


class Study:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or project_root() / RESULTS
        self.plan = read_plan(self.folder)
        self.store = Store(self.folder)
        self.source = DataSource()

    def copy_plan(self, folder: Path) -> "Study":
        """A study with the same plan and claims and no runs, in a folder that is new or empty."""
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise AbsaError(
                f"{folder} is not empty. Name a new folder, or go on with an interrupted "
                f"reproduction: absa sweep --results {folder}"
            )
        folder.mkdir(parents=True, exist_ok=True)
        for path in (self.folder / PLAN_FILE, *self.folder.glob(CLAIMS_FILE)):
            shutil.copyfile(path, folder / path.name)
        return Study(folder)

    @cached_property
    def planned(self) -> set[Run]:
        """Every run that belongs in this study, up to each target."""
        return {run for e in self.plan for run in e.runs(self.source.provenance, to_target=True)}

    @cached_property
    def floors(self) -> dict[Run, int]:
        """The greatest floor of each cell, by its run of seed 0."""
        experiments = sorted(self.plan, key=lambda experiment: experiment.floor)
        provenance = self.source.provenance
        return {c.runs(1, provenance)[0]: e.floor for e in experiments for c in e.cells()}

    @cached_property
    def planned_defaults(self) -> set[tuple[str, str, str]]:
        """Each model, dataset and protocol for which the plan has the default variant."""
        cells = (cell for e in self.plan for cell in e.cells() if cell.variant == DEFAULT)
        return {(cell.setup.model.name, cell.dataset, cell.protocol) for cell in cells}

    def results(self, experiments: Iterable[Experiment] | None = None) -> list[Result]:
        """The current records of some experiments: by default, all but the readings."""
        if experiments is None:
            experiments = [experiment for experiment in self.plan if not experiment.readings]
        found = {
            (cell.variant, id(record)): Result(cell.variant, record)  # experiments may share a run
            for experiment in experiments
            for cell in experiment.cells()
            for run in cell.runs(experiment.target, self.source.provenance)
            if (record := self.store.find(run))
        }
        return list(found.values())

    def models_on(self, dataset: str) -> list[str]:
        """Those that the plan has on a dataset."""
        return list(dict.fromkeys(m for e in self.plan if dataset in e.datasets for m in e.models))

    def readings_of(self, model: str) -> Experiment:
        searches = {name: e for e in self.plan if e.readings for name in e.models}
        if model not in searches:
            raise unknown("model with readings", model, searches)
        return searches[model]

    def status(self) -> pd.DataFrame:
        """Runs done and missing, with a row per experiment, model and dataset."""
        rows = []
        for experiment in self.plan:
            for cell in experiment.cells():
                missing = self.store.missing(cell.runs(experiment.target, self.source.provenance))
                to_floor = sum(run.seed < experiment.floor for run in missing)
                done = experiment.target - len(missing)
                key = (experiment.name, cell.setup.model.name, cell.dataset)
                rows.append((*key, done, to_floor, len(missing)))
        keys = ["experiment", "model", "dataset"]
        table = pd.DataFrame(rows, columns=[*keys, "done", "missing_to_floor", "missing_to_target"])
        return table.groupby(keys, as_index=False, sort=False).sum()

    def train(
        self,
        runs: Iterable[Run] | None = None,
        source: DataSource | None = None,
        compute: Compute = DEFAULT_COMPUTE,
        to_target: bool = False,
    ) -> int:
        """Train what is missing of some planned runs, or of all, and return how many that was."""
        source = source or self.source
        if runs is None:
            runs = [run for e in self.plan for run in e.runs(source.provenance, to_target)]
        runs = list(runs)
        for run in runs:
            if run not in self.planned:
                raise AbsaError(
                    f"{self.folder} holds a study, and its plan does not have {run} with this "
                    "parser, these vectors and this lexicon. Name another folder for it."
                )
        try:
            trained = sweep(runs, self.store, source.load, compute)
        finally:
            with self.store.lock():
                self.write_summary()
        if trained:
            with self.store.lock():
                self.write_statistics(source, {run.dataset for run in runs})
        return trained

    def merge(self, records: Iterable[Record]) -> tuple[int, list[Record]]:
        """Take in records made elsewhere. Return how many were new, and those not in the plan."""
        candidates = defaultdict(list)
        for run in self.planned:
            candidates[run.setup.model.name, run.dataset, run.seed].append(run)
        matched, unplanned = {}, []
        for record in records:
            runs = candidates[record.model, record.dataset, record.seed]
            if match := next((run for run in runs if run.matches(record)), None):
                matched[match] = record
            else:
                unplanned.append(record)
        added = self.store.add(matched)
        with self.store.lock():
            self.write_summary()
        return added, unplanned

    def write_summary(self) -> None:
        write_summary(self.folder, self.results())

    def verdicts(self) -> Verdicts:
        return Verdicts.of(read_claims(self.folder), Evidence(self.results(), self.answers()))

    def progress(self) -> str:
        """How far the runs have come."""
        provenance = self.source.provenance
        floors = {run for experiment in self.plan for run in experiment.runs(provenance)}
        if not (missing := self.store.missing(floors)):
            return f"All {len(floors):,} runs that the plan asks for at least have been made."
        judged = [setup_of(e) for c in read_claims(self.folder) for e in (*c.better, *c.rivals)]
        return (
            f"Of the {len(floors):,} runs that the plan asks for at least, {len(missing):,} are "
            "still missing. "
        ) + (
            "Verdicts may change as they come in."
            if any(run.setup in judged for run in missing)
            else "No verdict rests on them."
        )

    def tables(self) -> dict[str, str]:
        """The verdicts, and the two papers' main tables rebuilt, by their paths in the folder."""
        plain = [result for result in self.results() if result.variant == DEFAULT]
        rebuilt = {p: comparison.rebuilt(plain, p, LIBRARY, BENCHMARKS) for p in PAPERS}
        exports = (item for p in PAPERS for item in comparison.exports(rebuilt[p], p).items())
        files = {f"{TABLES}/{name}": text for name, text in exports}
        return files | {VERDICTS_FILE: self.verdicts().to_csv()}

    def write_tables(self) -> None:
        for name, text in self.tables().items():
            write_text(self.folder / name, text)

    def answers(self) -> dict[str, Answers]:
        """What the analyses need of each test set, and of ARTS."""
        path = self.folder / ANSWERS_FILE
        stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        return {dataset: Answers(**columns) for dataset, columns in stored.items()}

    def statistics(self) -> pd.DataFrame:
        """The stored description of each dataset, with which the book needs no benchmark."""
        path = self.folder / STATISTICS_FILE
        return pd.read_csv(path) if path.exists() else pd.DataFrame(columns=STATISTICS_COLUMNS)

    def write_statistics(self, source: DataSource, datasets: set[str]) -> None:
        stored = self.statistics()
        kept = stored[~stored.dataset.isin(datasets)]
        loaded = [source.load(dataset) for dataset in datasets]
        answers = self.answers() | {data.name: Answers.of(data.splits["test"]) for data in loaded}
        for data in loaded:
            if data.name in OTHER_DOMAIN and not source.prepared:  # that has no kinds
                groups, kinds = arts_design(fetch(arts_file(data.name).name))
                labels = data.splits["arts"].labels.tolist()
                answers[arts_of(data.name)] = Answers(labels, groups, kinds=kinds)
        columns = {
            dataset: {name: column for name, column in answers[dataset]._asdict().items() if column}
            for dataset in sorted(answers)
        }
        write_text(self.folder / ANSWERS_FILE, json.dumps(columns, separators=(",", ":")) + "\n")
        table = pd.concat([kept, *map(describe, loaded)])
        table = table.sort_values("dataset", kind="stable")
        write_text(self.folder / STATISTICS_FILE, table.to_csv(index=False, lineterminator="\n"))
