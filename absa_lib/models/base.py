"""What the trainer asks of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from jaxtyping import Float
from torch import Tensor, nn

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.models.settings import Recipe, Settings, Value

DEFAULT = "default"
"""The variant that changes nothing."""


@dataclass(frozen=True)
class Output:
    logits: Float[Tensor, "aspects classes"]
    attention: Float[Tensor, "aspects tokens"] | None = None
    """The weight that the model gives each token."""
    states: Sequence[Tensor] = ()
    """The encoder's states, then each graph layer's. Whole only if the batch is `unfocused`."""
    auxiliary_loss: Tensor | float = 0.0


class Model(nn.Module):
    """An encoder, a head and a recipe. The constructor may fit statistics on the training set."""

    name: ClassVar[str]
    title: ClassVar[str]
    maths: ClassVar[int] = 1
    """Raise this when equal weights would give other logits. It makes the model's records stale."""
    resources: ClassVar[tuple[str, ...]] = ("vectors", "parser")
    """What the model depends on, of `vectors`, `parser` and `lexicon`."""
    config: Any = Settings()
    """On the class, the reading closest to the paper; on an instance, its own settings."""
    recipe: ClassVar[Recipe] = Recipe()
    adopted: ClassVar[Mapping[str, Value]] = {}
    """Changes to `config` and `recipe` that clearly won on validation data: the default."""
    variants: ClassVar[Mapping[str, Mapping[str, Value]]] = {}
    """Named changes to the settings: the paper's ablations."""

    def __init__(self, config: Settings, train: Split) -> None:
        super().__init__()
        self.config = config

    @classmethod
    def variant_names(cls) -> list[str]:
        return [DEFAULT, *cls.variants, *["depth-N"] * hasattr(cls.config, "depth")]

    def features(self, item: Item) -> Mapping[str, np.ndarray]:
        """Arrays to build for each example, once. They arrive padded in `Batch.features`."""
        return {}

    def forward(self, batch: Batch) -> Output:
        raise NotImplementedError

    def initialise(self, recipe: Recipe) -> None:
        """Draw the weights of every standard layer. Bare parameters keep their own start."""
        for module in self.modules():
            if not isinstance(module, nn.Linear | nn.RNNBase | nn.Conv1d | nn.Embedding):
                continue
            for weight in module.parameters():
                if weight.dim() == 1:
                    nn.init.uniform_(weight, -(len(weight) ** -0.5), len(weight) ** -0.5)
                elif recipe.initial_weights == "small":
                    nn.init.uniform_(weight, -0.01, 0.01)
                else:
                    nn.init.xavier_uniform_(weight)
