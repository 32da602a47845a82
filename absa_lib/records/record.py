"""The record of a finished run: one line of JSON. docs/records.md describes the format."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from absa_lib.errors import AbsaError
from absa_lib.models.settings import Value
from absa_lib.records.packing import unpack
from absa_lib.training.metrics import Scores, score
from absa_lib.training.protocols import AS_PUBLISHED, HELD_OUT, TEST_PICKED

FORMAT = 1


@dataclass(frozen=True)
class Record:
    # What was run.
    model: str
    maths: int
    dataset: str
    protocol: str
    seed: int
    settings: dict[str, Value]
    data: dict[str, str]
    # Where, and at what cost.
    environment: dict[str, str]
    finished: str
    seconds: float
    parameters: int
    # What came of it. All but the curve are of the chosen checkpoint.
    epoch: int
    curve: dict[str, list[float]]
    confusion: dict[str, list[list[int]]]
    packed_predictions: dict[str, str]
    case_probabilities: list[list[int]]
    case_attention: list[list[int]]
    similarity: list[float]

    @property
    def protocols(self) -> tuple[str, ...]:
        """The protocols under which this run has a score."""
        return (HELD_OUT, TEST_PICKED) if self.protocol == HELD_OUT else (AS_PUBLISHED,)

    def scores(self, split: str) -> Scores:
        """The chosen checkpoint's scores on a split."""
        return score(self.confusion[split])

    def test_scores(self, protocol: str) -> Scores:
        if protocol not in self.protocols:
            raise AbsaError(f"A run under {self.protocol} has no score under {protocol}.")
        if protocol == HELD_OUT:
            return self.scores("test")
        accuracy, macro_f1 = self.curve["test_accuracy"], self.curve["test_macro_f1"]
        if protocol == AS_PUBLISHED:
            return Scores(max(accuracy), max(macro_f1))
        return max(map(Scores, accuracy, macro_f1), key=lambda scores: scores.mean)

    def predictions(self, split: str) -> NDArray[np.int64]:
        """An index into `LABELS` for each example of a split, in the order of its file."""
        return unpack(self.packed_predictions[split], int(np.sum(self.confusion[split])))

    @property
    def collapsed(self) -> bool:
        """Whether the model gave every test example the same label."""
        return bool(np.count_nonzero(np.sum(self.confusion["test"], axis=0)) == 1)

    @property
    def majority_accuracy(self) -> float:
        """What always predicting the test set's commonest label would score."""
        counts = np.sum(self.confusion["test"], axis=1)
        return float(100 * counts.max() / counts.sum())

    def to_line(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, separators=(",", ":"))

    @classmethod
    def from_line(cls, line: str | bytes) -> "Record":
        fields: dict[str, Any] = dict(json.loads(line))
        if (version := fields.pop("format")) != FORMAT:
            raise AbsaError(f"Its format is {version}, of a later release. Upgrade absa-lib.")
        return cls(**fields)
