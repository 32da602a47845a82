"""A run: what identifies it, and how it becomes a record."""

import platform
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

import numpy as np
import torch

from absa_lib import __version__
from absa_lib.data.corpus import Dataset
from absa_lib.models.setup import Setup
from absa_lib.records.packing import pack
from absa_lib.records.record import Record
from absa_lib.training.metrics import confusion
from absa_lib.training.protocols import HELD_OUT
from absa_lib.training.trainer import train

RESOURCES = ("vectors", "parser", "lexicon")


@dataclass(frozen=True)
class Run:
    """Settings, seed, data and the model's maths identify a run. Device and precision do not."""

    setup: Setup
    dataset: str
    provenance: Mapping[str, str] = field(hash=False)
    seed: int
    protocol: str = HELD_OUT

    def __str__(self) -> str:
        model = f"{self.setup.model.name} ({self.setup.variant})"
        return f"{model} on {self.dataset}, {self.protocol}, seed {self.seed}"

    @property
    def data(self) -> dict[str, str]:
        """The provenance, less the resources that the model does not use."""
        unused = set(RESOURCES) - set(self.setup.model.resources)
        return {name: value for name, value in self.provenance.items() if name not in unused}

    def matches(self, record: Record) -> bool:
        model = self.setup.model
        return (
            (record.seed, record.protocol, record.dataset)
            == (self.seed, self.protocol, self.dataset)
            and (record.model, record.maths, record.data) == (model.name, model.maths, self.data)
            and self.setup.assumed | record.settings == self.setup.settings
        )

    def execute(self, dataset: Dataset, device: str = "auto", progress: bool = False) -> Record:
        """Train, then score everything that the book needs, since the weights are not kept."""
        started = time.perf_counter()
        trained = train(self.setup, dataset, self.seed, self.protocol, device, progress)
        predictor = trained.predictor
        splits = {name: split for name, split in dataset.splits.items() if name != "train"}
        if self.protocol == HELD_OUT:
            splits["validation"] = dataset.hold_out(self.seed)[1]
        with predictor.hardware.seeded(self.seed):
            cases = predictor.batches(splits.pop("cases"))
            batches = {name: predictor.batches(split) for name, split in splits.items()}
            predictions = {name: predictor.predictions(batches[name]) for name in splits}
            similarity = predictor.similarity(batches["test"])
            probabilities, attention = predictor.probabilities(cases), predictor.attention(cases)
        return Record(
            model=self.setup.model.name,
            maths=self.setup.model.maths,
            dataset=self.dataset,
            protocol=self.protocol,
            seed=self.seed,
            settings=dict(self.setup.settings),
            data=self.data,
            environment={
                "absa": __version__,
                "python": platform.python_version(),
                "torch": str(torch.__version__),
                "numpy": np.__version__,
                **predictor.hardware.describe(),
            },
            finished=datetime.now(UTC).isoformat(timespec="seconds"),
            seconds=round(time.perf_counter() - started, 1),
            parameters=sum(weight.numel() for weight in predictor.model.parameters()),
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
