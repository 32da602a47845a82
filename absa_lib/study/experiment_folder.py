"""A reader's own runs, kept apart from the study's."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from absa_lib.analysis.scores import Result
from absa_lib.models import get_model
from absa_lib.models.base import DEFAULT
from absa_lib.models.setup import Setup
from absa_lib.records.record import Record
from absa_lib.records.run import Run
from absa_lib.records.store import Store
from absa_lib.study.compute import Compute
from absa_lib.study.data_source import DataSource
from absa_lib.study.plan import PLAN_FILE
from absa_lib.study.study import Study
from absa_lib.study.summary import check_summary_is_ours, write_summary
from absa_lib.study.sweep import sweep


def train_into(folder: Path, runs: Sequence[Run], source: DataSource, compute: Compute) -> None:
    """Train the runs that a folder lacks, and bring its summary.csv up to date.

    A folder that holds a study takes only the runs of its plan.
    """
    if (folder / PLAN_FILE).exists():
        Study(folder).train(runs, source, compute)
        return
    check_summary_is_ours(folder)
    store = Store(folder)
    try:
        sweep(runs, store, source.load, compute)
    finally:
        if any(store):
            with store.lock():
                write_summary(folder, named_results(store))


def named_results(records: Iterable[Record | None]) -> list[Result]:
    """Name records so that only like runs are averaged: the variant, then any unusual inputs."""
    usual = DataSource()
    return [Result(_name(record, usual), record) for record in records if record]


def _name(record: Record, usual: DataSource) -> str:
    model = get_model(record.model)
    closest = Setup.closest(model)
    variant = closest.changed(closest.assumed | record.settings).variant
    expected = usual.provenance(record.dataset) | {"maths": model.maths}
    found = record.data | {"maths": record.maths}
    unusual = [f"{name}={value}" for name, value in found.items() if value != expected.get(name)]
    return " ".join(unusual if unusual and variant == DEFAULT else [variant, *unusual])
