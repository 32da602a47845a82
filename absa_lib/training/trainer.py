"""Train a model under a protocol, with one seed or with many at once."""

import math
from collections import defaultdict
from collections.abc import Generator, Sequence
from dataclasses import dataclass

from torch import Tensor
from tqdm import tqdm

from absa_lib.data.corpus import Dataset
from absa_lib.errors import AbsaError
from absa_lib.models.setup import Setup
from absa_lib.training.hardware import Hardware
from absa_lib.training.lane import Lane
from absa_lib.training.learner import Learner
from absa_lib.training.metrics import Scores
from absa_lib.training.predictor import Predictor
from absa_lib.training.protocols import AS_PUBLISHED, HELD_OUT, UPDATES_PER_TEST, trained_under
from absa_lib.training.teaching import taught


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
    (outcome,) = train_together(setup, dataset, [seed], protocol, device, progress)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def train_together(
    setup: Setup,
    dataset: Dataset,
    seeds: Sequence[int],
    protocol: str = HELD_OUT,
    device: str = "auto",
    progress: bool = False,
) -> list[Trained | Exception]:
    """What `train` would give or raise for each seed.

    The seeds take turns. Each queues its work and gives way before it reads a result, so that a GPU
    always has every seed's work at hand.
    """
    hardware = Hardware.choose(device).suited_to(setup)
    as_published = trained_under(protocol) == AS_PUBLISHED
    title = f"{setup.model.name} on {dataset.name}, seed {', '.join(map(str, seeds))}"
    epochs = len(seeds) * setup.recipe.most_epochs
    outcomes: dict[int, Trained | Exception] = {}
    with (
        hardware.exclusive(),
        tqdm(desc=title, total=epochs, unit="epoch", leave=False, disable=not progress) as bar,
    ):
        lanes = {seed: hardware.lane(seed, setup) for seed in seeds}
        courses = {
            seed: _Course(as_published, bar).run(setup, dataset, seed, hardware, lane)
            for seed, lane in lanes.items()
        }
        while lanes:
            for seed, lane in list(lanes.items()):
                try:
                    with lane.turn():
                        next(courses[seed])
                except Exception as end:
                    outcomes[seed] = end.value if isinstance(end, StopIteration) else end
                    lanes.pop(seed).close()
    return [outcomes[seed] for seed in seeds]


class _Course:
    """One seed's way through a protocol. It yields wherever it is about to read a result."""

    def __init__(self, as_published: bool, bar: "tqdm[int]") -> None:
        self.as_published, self.bar = as_published, bar
        self.curve: dict[str, list[float]] = defaultdict(list)
        self.updates = 0
        self.kept: dict[str, Tensor] = {}
        self.kept_merit, self.kept_epoch = -math.inf, 0

    def run(
        self, setup: Setup, dataset: Dataset, seed: int, hardware: Hardware, lane: Lane
    ) -> Generator[None, None, Trained]:
        splits = {"train": dataset.splits["train"], "test": dataset.splits["test"]}
        if not self.as_published:
            splits["train"], splits["validation"] = dataset.hold_out(seed)
        shown = not self.bar.disable
        splits["train"], targets = taught(setup, splits["train"], seed, hardware, lane, shown)
        learner, recipe = Learner(setup, splits, seed, hardware, lane, targets), setup.recipe
        run_epoch = self._as_published_epoch if self.as_published else self._held_out_epoch
        best, best_epoch = -math.inf, 0
        for epoch in range(1, recipe.most_epochs + 1):
            if (merit := (yield from run_epoch(learner, epoch))) > best:
                best, best_epoch = merit, epoch
            self.bar.update()
            if epoch >= recipe.least_epochs and epoch - best_epoch >= recipe.patience:
                break
        learner.predictor.model.load_state_dict(self.kept)
        return Trained(learner.predictor, self.kept_epoch, dict(self.curve))

    def _held_out_epoch(self, learner: Learner, epoch: int) -> Generator[None, None, float]:
        """Train for an epoch, and return the figure that decides when to stop."""
        for number in learner.shuffled():
            learner.update(number)
        for split in learner.watched:
            learner.predict(split)
        yield
        scores = {split: learner.scores(split) for split in ("validation", "test")}
        self._log(learner, scores)
        self._keep_if_best(learner, scores["validation"].mean, epoch)
        return scores["validation"].mean

    def _as_published_epoch(self, learner: Learner, epoch: int) -> Generator[None, None, float]:
        seen = []
        for number in learner.shuffled():
            learner.update(number)
            self.updates += 1
            # An epoch shorter than the interval is scored after every update.
            if self.updates % UPDATES_PER_TEST == 0 or len(learner.batches) < UPDATES_PER_TEST:
                learner.predict("test")
                yield
                seen.append(learner.scores("test"))
                self._keep_if_best(learner, seen[-1].accuracy, epoch)
        maxima = Scores(*map(max, zip(*seen, strict=True)))
        self._log(learner, {"test": maxima})
        return maxima.macro_f1

    def _log(self, learner: Learner, scores: dict[str, Scores]) -> None:
        loss = float(learner.losses.mean())
        self.curve["loss"].append(loss)
        if not math.isfinite(loss):
            raise AbsaError(
                f"Training diverged: the loss of epoch {len(self.curve['loss'])} is {loss}."
            )
        for split, values in scores.items():
            for metric, value in values._asdict().items():
                self.curve[f"{split}_{metric}"].append(value)

    def _keep_if_best(self, learner: Learner, merit: float, epoch: int) -> None:
        if merit > self.kept_merit:
            self.kept_merit, self.kept_epoch = merit, epoch
            weights = learner.predictor.model.state_dict()
            self.kept = {name: value.clone() for name, value in weights.items()}
