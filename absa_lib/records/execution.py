"""Train runs, and score everything that the book needs of them, since weights are seldom kept."""

import platform
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import torch

from absa_lib import __version__
from absa_lib.data.corpus import Dataset
from absa_lib.records.packing import pack
from absa_lib.records.record import Record
from absa_lib.records.run import Run
from absa_lib.training.metrics import confusion
from absa_lib.training.protocols import HELD_OUT
from absa_lib.training.trainer import Trained, train_together


@dataclass(frozen=True)
class Finished:
    record: Record
    weights: bytes | None
    """In safetensors' format, if they were asked for."""


@dataclass(frozen=True)
class Job:
    """Runs that differ in their seeds alone, and are trained together."""

    runs: Sequence[Run]
    dataset: Dataset
    device: str = "auto"
    keep: frozenset[Run] = frozenset()
    """The runs whose weights are wanted."""

    def __call__(self, progress: bool = False) -> list[Finished | Exception]:
        first, seeds, started = self.runs[0], [run.seed for run in self.runs], time.perf_counter()
        outcomes = train_together(
            first.setup, self.dataset, seeds, first.protocol, self.device, progress
        )
        share = (time.perf_counter() - started) / len(seeds)
        return [
            outcome if isinstance(outcome, Exception) else self._finish(run, outcome, share)
            for run, outcome in zip(self.runs, outcomes, strict=True)
        ]

    def _finish(self, run: Run, trained: Trained, seconds: float) -> Finished:
        started, predictor = time.perf_counter(), trained.predictor
        splits = {name: split for name, split in self.dataset.splits.items() if name != "train"}
        if run.protocol == HELD_OUT:
            splits["validation"] = self.dataset.hold_out(run.seed)[1]
        with predictor.hardware.exclusive():
            cases = predictor.batches(splits.pop("cases"))
            batches = {name: predictor.batches(split) for name, split in splits.items()}
            predictions = {name: predictor.predictions(batches[name]) for name in splits}
            similarity = predictor.similarity(batches["test"])
            probabilities, attention = predictor.probabilities(cases), predictor.attention(cases)
        record = Record(
            model=run.setup.model.name,
            maths=run.setup.model.maths,
            dataset=run.dataset,
            protocol=run.protocol,
            seed=run.seed,
            settings=dict(run.setup.settings),
            data=run.data,
            environment={
                "absa": __version__,
                "python": platform.python_version(),
                "torch": str(torch.__version__),
                "numpy": np.__version__,
                **predictor.hardware.describe(),
            },
            finished=datetime.now(UTC).isoformat(timespec="seconds"),
            seconds=round(seconds + time.perf_counter() - started, 1),
            parameters=sum(w.numel() for w in predictor.model.parameters() if w.requires_grad),
            epoch=trained.epoch,
            curve={
                name: [round(value, 3 if name == "loss" else 2) for value in values]
                for name, values in trained.curve.items()
            },
            confusion={
                name: confusion(split.labels, predictions[name]).tolist()
                for name, split in splits.items()
            },
            packed_predictions={name: pack(values) for name, values in predictions.items()},
            case_probabilities=[[round(100 * p) for p in row] for row in probabilities.tolist()],
            case_attention=[[round(100 * weight) for weight in row] for row in attention],
            similarity=[round(value, 3) for value in similarity],
        )
        return Finished(record, predictor.model.to_safetensors() if run in self.keep else None)
