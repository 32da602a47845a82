"""What a trained model says about a split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from absa_lib.batching.batch import Batch
from absa_lib.batching.collate import make_batches
from absa_lib.data.corpus import Split
from absa_lib.models.base import Model, Output
from absa_lib.training.hardware import Hardware

BATCH_SIZE = 64


@dataclass(frozen=True)
class Predictor:
    """Results come in the order of the split's examples."""

    model: Model
    hardware: Hardware

    def batches(self, split: Split) -> list[Batch]:
        return make_batches(split, self.model.features, BATCH_SIZE, self.hardware.device)

    def probabilities(self, batches: Sequence[Batch]) -> NDArray[np.float32]:
        logits = torch.cat([output.logits.float() for output in self._outputs(batches)])
        order = torch.cat([batch.examples for batch in batches]).argsort()
        return logits.softmax(-1)[order].cpu().numpy()

    def predictions(self, batches: Sequence[Batch]) -> NDArray[np.int64]:
        return np.asarray(self.probabilities(batches).argmax(axis=1))

    def attention(self, batches: Sequence[Batch]) -> list[list[float]]:
        """A weight per token of each example, or nothing from a model without attention."""
        weights = {
            int(example): row[mask].tolist()
            for batch, output in zip(batches, self._outputs(batches), strict=True)
            if output.attention is not None
            for example, row, mask in zip(
                batch.examples, output.attention, batch.token_mask, strict=True
            )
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
        return list(torch.cat(means).mean(0).tolist())

    def _outputs(self, batches: Sequence[Batch]) -> Iterator[Output]:
        self.model.eval()
        for batch in batches:
            with torch.no_grad(), self.hardware.autocast():
                output = self.model(batch)
            yield output
