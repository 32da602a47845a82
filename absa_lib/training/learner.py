"""One seed's model, batches and optimiser. Nothing here waits for a GPU until a result is read."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import cross_entropy
from torch.optim.lr_scheduler import LambdaLR

from absa_lib.batching.batch import Batch
from absa_lib.batching.collate import make_batches
from absa_lib.data.corpus import Split
from absa_lib.models.setup import Setup
from absa_lib.training.averaging import MovingAverage
from absa_lib.training.hardware import Hardware
from absa_lib.training.lane import Lane
from absa_lib.training.metrics import Scores, confusion, score
from absa_lib.training.predictor import Predictor


def up_and_down(updates: int, done: int) -> float:
    """The share of the learning rate for the next update. The first and the last have some."""
    rising = max(1, updates // 10)
    return max(0, min((done + 1) / rising, (updates - done) / (updates - rising + 1)))


class Learner:
    """Build and use it within its lane's turn. Every split but `train` can be scored."""

    def __init__(
        self,
        setup: Setup,
        splits: Mapping[str, Split],
        seed: int,
        hardware: Hardware,
        lane: Lane,
        targets: Float[Tensor, "examples classes"] | None = None,
    ) -> None:
        """`targets` are probabilities, to learn in place of the training set's labels."""
        device, train = hardware.device, splits["train"]
        self.recipe, self.splits, self.lane = setup.recipe, splits, lane
        self.model = setup.build(train).to(device)
        self.targets = targets
        self.rng = np.random.default_rng(seed)
        self.batches = make_batches(
            self.model.view(train), self.model.features, self.recipe.batch_size, device, self.rng
        )
        self.average = None
        if self.recipe.averaging:
            updates = self.recipe.averaging * len(self.batches)
            with torch.random.fork_rng([]):  # so averaging leaves the training as it is
                self.average = MovingAverage(self.model, setup.build(train).to(device), updates)
        scored = self.average.model if self.average else self.model
        self.predictor = Predictor(scored, hardware, train.classes)
        self.watched = {
            name: self.predictor.batches(split) for name, split in splits.items() if name != "train"
        }
        self.losses = torch.zeros(len(self.batches), device=device)
        """Each batch's, at its latest update."""
        self.predictions = {
            name: torch.zeros(len(splits[name]), dtype=torch.int64, device=device)
            for name in self.watched
        }
        tuned = dict.fromkeys(self.model.pretrained().parameters())
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in self.model.parameters() if weight not in tuned]},
            {"params": list(tuned), "lr": self.recipe.encoder_rate, "weight_decay": 0.0},
        ]
        adam = partial(torch.optim.Adam, fused=True)
        self.optimiser = (torch.optim.Adamax if self.recipe.optimiser == "adamax" else adam)(
            groups if tuned else groups[:1],
            self.recipe.learning_rate,
            weight_decay=self.recipe.l2,
            capturable=device.type == "cuda",
        )
        self.schedule = None
        if self.recipe.schedule == "linear":
            updates = self.recipe.most_epochs * len(self.batches)
            self.schedule = LambdaLR(self.optimiser, partial(up_and_down, updates))

    def shuffled(self) -> list[int]:
        """The numbers of the batches, in a new order."""
        return list(self.rng.permutation(len(self.batches)).tolist())

    def update(self, number: int) -> None:
        self.lane.do(number, partial(self._update, self.batches[number], number))

    def predict(self, split: str) -> None:
        """Start on a split. `scores` waits for the result."""
        self.lane.do(split, partial(self._predict, split))

    def scores(self, split: str) -> Scores:
        return score(confusion(self.splits[split].labels, self.predictions[split].cpu().numpy()))

    def loss(self, batch: Batch) -> Tensor:
        if not self.model.training:
            self.model.train()
        with self.predictor.hardware.autocast():
            output = self.model(batch)
        targets = batch.labels if self.targets is None else self.targets[batch.examples]
        members = output.members or [output.logits]
        errors = torch.stack([cross_entropy(logits.float(), targets) for logits in members])
        return errors.mean() + output.auxiliary_loss

    def _update(self, batch: Batch, number: int) -> None:
        loss = self.loss(batch)
        loss.backward()
        if self.recipe.clip:
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.recipe.clip, foreach=True)
        self.optimiser.step()
        self.optimiser.zero_grad()
        if self.average:
            self.average.update()
        if self.schedule:
            self.schedule.step()
        self.losses[number].copy_(loss.detach())

    def _predict(self, split: str) -> None:
        self.predictions[split].copy_(self.predictor.logits(self.watched[split]).argmax(1))
