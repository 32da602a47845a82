"""What a trained model says about a split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from absa_lib.batching.batch import Batch
from absa_lib.batching.collate import each_batch
from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.models.base import Model, Output
from absa_lib.training.hardware import Hardware

BATCH_SIZE = 64


@dataclass(frozen=True)
class Predictor:
    """Results come in the order of the split's examples."""

    model: Model
    hardware: Hardware
    classes: Sequence[int] = range(len(LABELS))
    """The labels that the model was trained on. It never predicts another."""

    def batches(self, split: Split) -> list[Batch]:
        return list(self._each_batch(split))

    def each(self, split: Split) -> Iterator[tuple[int, list[float], list[float] | None]]:
        """Each example's number, probabilities and attention, with one batch in memory at once."""
        for batch in self._each_batch(split):
            (output,) = self._outputs([batch])
            probabilities = self._seen_only(output.logits).softmax(-1).tolist()
            yield from zip(
                batch.examples.tolist(), probabilities, _attention(batch, output), strict=True
            )

    def logits(self, batches: Sequence[Batch]) -> torch.Tensor:
        logits = self._seen_only(torch.cat([output.logits for output in self._outputs(batches)]))
        examples = torch.cat([batch.examples for batch in batches])
        return torch.empty_like(logits).index_copy_(0, examples, logits)

    def probabilities(self, batches: Sequence[Batch]) -> NDArray[np.float32]:
        return self.logits(batches).softmax(-1).cpu().numpy()

    def predictions(self, batches: Sequence[Batch]) -> NDArray[np.int64]:
        return np.asarray(self.probabilities(batches).argmax(axis=1))

    def attention(self, batches: Sequence[Batch]) -> list[list[float]]:
        """A weight per token of each example, or nothing from a model without attention."""
        weights = {
            example: row
            for batch, output in zip(batches, self._outputs(batches), strict=True)
            for example, row in zip(batch.examples.tolist(), _attention(batch, output), strict=True)
            if row is not None
        }
        return [weights[example] for example in sorted(weights)]

    def similarity(self, batches: Sequence[Batch]) -> list[float]:
        """Over-smoothing: the mean cosine of two tokens' states, in the encoder and each layer."""
        batches = [batch.unfocused() for batch in batches]
        means = []
        for batch, output in zip(batches, self._outputs(batches), strict=True):
            if not output.states:
                return []
            lengths = batch.token_mask.sum(1)
            layers = []
            for states in output.states:
                unit = torch.nn.functional.normalize(batch.per_aspect(states).float(), dim=-1)
                unit = unit * batch.token_mask.unsqueeze(-1)
                cosines = unit.sum(1).square().sum(1) - unit.square().sum((1, 2))
                layers.append(cosines / (lengths * (lengths - 1)))
            means.append(torch.stack(layers, dim=1)[lengths > 1])
        return list(torch.cat(means).mean(0).nan_to_num().tolist())

    def _each_batch(self, split: Split) -> Iterator[Batch]:
        model = self.model
        return each_batch(model.view(split), model.features, BATCH_SIZE, self.hardware.device)

    def _seen_only(self, logits: torch.Tensor) -> torch.Tensor:
        logits = logits.detach().to(torch.float32, copy=True)
        for unseen in set(range(len(LABELS))) - set(self.classes):
            logits[:, unseen].fill_(-torch.inf)
        return logits

    def _outputs(self, batches: Sequence[Batch]) -> Iterator[Output]:
        self.model.eval()
        for batch in batches:
            with torch.no_grad(), self.hardware.autocast():
                output = self.model(batch)
            yield output


def _attention(batch: Batch, output: Output) -> Sequence[list[float] | None]:
    if output.attention is None:
        return [None] * len(batch.owner)
    rows = zip(output.attention.tolist(), batch.lengths.flatten().tolist(), strict=True)
    return [row[:length] for row, length in rows]
