"""Distillation: a fine-tuned encoder labels more examples for a small model to learn from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn.functional import one_hot
from tqdm import trange

from absa_lib.data.corpus import Split
from absa_lib.data.examples import LABELS
from absa_lib.errors import AbsaError
from absa_lib.models.settings import TaughtRecipe
from absa_lib.models.setup import Setup
from absa_lib.training.hardware import Hardware
from absa_lib.training.lane import Lane
from absa_lib.training.learner import Learner
from absa_lib.training.lessons import with_lessons
from absa_lib.training.predictor import Predictor


class Taught(NamedTuple):
    train: Split
    targets: Float[Tensor, "examples classes"] | None = None


def fine_tuned(
    teacher: Setup, train: Split, seed: int, hardware: Hardware, lane: Lane, progress: bool
) -> Predictor:
    """A teacher sees this split alone. It runs its whole schedule, and chooses no checkpoint."""
    learner = Learner(teacher, {"train": train}, seed, hardware, lane)
    epochs = teacher.recipe.most_epochs
    for _ in trange(epochs, desc="Teacher", unit="epoch", leave=False, disable=not progress):
        for number in learner.shuffled():
            learner.update(number)
    return learner.predictor


def taught(
    setup: Setup, train: Split, seed: int, hardware: Hardware, lane: Lane, progress: bool = False
) -> Taught:
    """The training set, with the lessons of the setup's teacher if it has one."""
    if not (teacher := setup.teacher) or not isinstance(setup.recipe, TaughtRecipe):
        return Taught(train)
    whole = with_lessons(train, setup.recipe, np.random.default_rng(seed))
    if len(whole) == len(train):
        raise AbsaError("The teacher has nothing to label. Set `rewordings` to 1 or more.")
    with torch.random.fork_rng([]):  # so a student starts as it would with no teacher
        predictor = fine_tuned(teacher, train, seed, hardware, lane, progress)
    lessons = whole.select(range(len(train), len(whole)))
    given = one_hot(torch.from_numpy(train.labels), len(LABELS)).to(hardware.device)
    targets = torch.cat([given, predictor.logits(predictor.batches(lessons)).softmax(-1)])
    labelled = zip(whole.aspects, targets.argmax(1).tolist(), strict=True)
    return Taught(replace(whole, aspects=[a._replace(label=n) for a, n in labelled]), targets)
