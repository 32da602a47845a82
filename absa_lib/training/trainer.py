"""Train one model with one seed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from absa_lib.batching.batch import Batch
from absa_lib.batching.collate import make_batches
from absa_lib.data.corpus import Dataset, Split
from absa_lib.errors import AbsaError
from absa_lib.models.setup import Setup
from absa_lib.training.hardware import Hardware
from absa_lib.training.metrics import Scores, confusion, score
from absa_lib.training.predictor import Predictor
from absa_lib.training.protocols import AS_PUBLISHED, HELD_OUT, UPDATES_PER_TEST, trained_under


@dataclass(frozen=True)
class Trained:
    """A model at its chosen checkpoint, and how it got there."""

    predictor: Predictor
    epoch: int
    """The checkpoint's, counted from 1."""
    curve: dict[str, list[float]]
    """Per epoch: the loss and each split's scores (`as-published`: their maxima in that epoch)."""


def train(
    setup: Setup,
    dataset: Dataset,
    seed: int = 0,
    protocol: str = HELD_OUT,
    device: str = "auto",
    progress: bool = False,
) -> Trained:
    """Under `as-published`, the checkpoint is the one with the best test accuracy."""
    as_published = trained_under(protocol) == AS_PUBLISHED
    splits = {"train": dataset.splits["train"], "test": dataset.splits["test"]}
    if not as_published:
        splits["train"], splits["validation"] = dataset.hold_out(seed)
    hardware, recipe = Hardware.choose(device), setup.recipe
    with hardware.seeded(seed):
        trainer = _Trainer(setup, splits, seed, hardware)
        run_epoch = trainer.as_published_epoch if as_published else trainer.held_out_epoch
        best, best_epoch = -math.inf, 0
        title = f"{setup.model.name} on {dataset.name}, seed {seed}"
        epochs = range(1, recipe.most_epochs + 1)
        with tqdm(epochs, title, unit="epoch", leave=False, disable=not progress) as bar:
            for epoch in bar:
                if (merit := run_epoch(epoch)) > best:
                    best, best_epoch = merit, epoch
                if epoch >= recipe.least_epochs and epoch - best_epoch >= recipe.patience:
                    break
    return trainer.finish()


class _Trainer:
    def __init__(
        self, setup: Setup, splits: dict[str, Split], seed: int, hardware: Hardware
    ) -> None:
        recipe, train = setup.recipe, splits["train"]
        self.model = setup.build(train).to(hardware.device)
        self.predictor = Predictor(self.model, hardware)
        self.rng = np.random.default_rng(seed)
        self.batches = make_batches(
            train, self.model.features, recipe.batch_size, hardware.device, self.rng
        )
        self.watched = {
            name: (self.predictor.batches(split), split.labels)
            for name, split in splits.items()
            if name != "train"
        }
        self.optimiser = torch.optim.Adam(
            self.model.parameters(), recipe.learning_rate, weight_decay=recipe.l2, fused=True
        )
        self.curve: dict[str, list[float]] = defaultdict(list)
        self.updates = 0
        self.kept: dict[str, Tensor] = {}
        self.kept_merit, self.kept_epoch = -math.inf, 0

    def held_out_epoch(self, epoch: int) -> float:
        """Train for an epoch, and return the figure that decides when to stop."""
        losses = [self._update(batch) for batch in self._shuffled()]
        scores = {name: self._score(name) for name in ("validation", "test")}
        self._log(losses, scores)
        self._keep_if_best(scores["validation"].mean, epoch)
        return scores["validation"].mean

    def as_published_epoch(self, epoch: int) -> float:
        losses, seen = [], []
        for batch in self._shuffled():
            losses.append(self._update(batch))
            # An epoch shorter than the interval is scored after every update.
            if self.updates % UPDATES_PER_TEST == 0 or len(self.batches) < UPDATES_PER_TEST:
                seen.append(self._score("test"))
                self._keep_if_best(seen[-1].accuracy, epoch)
        maxima = Scores(*map(max, zip(*seen, strict=True)))
        self._log(losses, {"test": maxima})
        return maxima.macro_f1

    def finish(self) -> Trained:
        self.model.load_state_dict(self.kept)
        return Trained(self.predictor, self.kept_epoch, dict(self.curve))

    def _shuffled(self) -> list[Batch]:
        return [self.batches[number] for number in self.rng.permutation(len(self.batches))]

    def _update(self, batch: Batch) -> Tensor:
        if not self.model.training:
            self.model.train()
        with self.predictor.hardware.autocast():
            output = self.model(batch)
        loss: Tensor = torch.nn.functional.cross_entropy(output.logits.float(), batch.labels)
        loss = loss + output.auxiliary_loss
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        self.updates += 1
        return loss.detach()

    def _score(self, split: str) -> Scores:
        batches, labels = self.watched[split]
        return score(confusion(labels, self.predictor.predictions(batches)))

    def _log(self, losses: Sequence[Tensor], scores: dict[str, Scores]) -> None:
        loss = float(torch.stack(list(losses)).mean())
        self.curve["loss"].append(loss)
        if not math.isfinite(loss):
            raise AbsaError(
                f"Training diverged: the loss of epoch {len(self.curve['loss'])} is {loss}."
            )
        for split, values in scores.items():
            for metric, value in values._asdict().items():
                self.curve[f"{split}_{metric}"].append(value)

    def _keep_if_best(self, merit: float, epoch: int) -> None:
        if merit > self.kept_merit:
            self.kept_merit, self.kept_epoch = merit, epoch
            self.kept = {name: value.clone() for name, value in self.model.state_dict().items()}
