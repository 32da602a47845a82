"""What the trainer asks of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar

import numpy as np
from jaxtyping import Float
from safetensors.torch import save
from torch import Tensor, nn

from absa_lib.batching.batch import Batch
from absa_lib.batching.item import Item
from absa_lib.data.corpus import Split
from absa_lib.models.controls import TreeConfig
from absa_lib.models.pretrained import PretrainedEncoder
from absa_lib.models.registry import register
from absa_lib.models.settings import Recipe, Settings, Value

DEFAULT = "default"
"""The variant that changes nothing."""
ON_ROBERTA = "on-roberta"
"""The variant with RoBERTa-base for its encoder."""

# Departures that several baselines share.
COMMON_RECIPE = "The recipe is ASGCN's, our common choice for the models with no authors' code."
ONE_RECIPE = "The authors choose settings for each dataset. We use those of Rest14 on all five."
DESCRIBED = (
    "We found no code, and did not have the paper. Every equation and setting is our reading of "
    "a short description, on ASGCN's encoder and recipe."
)
# What the search for a fault of ours found in both papers' models.
NO_FAULT_FOUND = (
    "We found no fault of ours. The forward pass equals a plain loop over the paper's equations, "
    "and no other reading is clearly better. With the same data, vectors, parser and trainer, "
    "ASGCN reaches its printed scores under its authors' protocol. The `as-published` rows show "
    "how much of the gap that protocol closes. We cannot explain the rest: the authors may have "
    "used settings that they do not give."
)


class Fidelity(StrEnum):
    """What an implementation was written from."""

    AUTHORS = "authors' code"
    PAPER = "paper or third party"
    APPROXIMATION = "approximation"
    """Our reading of a description. No verdict on a paper rests on it."""
    OWN = "own model"


@dataclass(frozen=True)
class Output:
    logits: Float[Tensor, "aspects classes"]
    attention: Float[Tensor, "aspects tokens"] | None = None
    """The weight that the model gives each token."""
    states: Sequence[Tensor] = ()
    """The encoder's states, then each graph layer's. Whole only if the batch is `unfocused`."""
    auxiliary_loss: Tensor | float = 0.0
    members: Sequence[Tensor] = ()
    """An ensemble's logits, one by one. Each is then trained to be right by itself."""


class Model(nn.Module):
    """An encoder, a head and a recipe. A subclass that has a `name` joins `MODELS`.

    The constructor may fit statistics on the training set, and keeps them in buffers.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    source: ClassVar[str] = ""
    """The paper that it comes from."""
    fidelity: ClassVar[Fidelity] = Fidelity.OWN
    departures: ClassVar[Sequence[str]] = ()
    """Where it differs from its public code or its paper. These are Markdown."""
    compared: ClassVar[str] = ""
    """The public code that gave the same logits from the same weights, and on what terms."""
    investigation: ClassVar[str] = ""
    """What we found, if it falls far short of its printed scores."""
    maths: ClassVar[int] = 1
    """Raise this when equal weights would give other logits. It makes the model's records stale."""
    resources: ClassVar[tuple[str, ...]] = ("vectors", "parser")
    """What the model depends on, of `vectors`, `parser`, `lexicon` and `concepts`."""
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

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            cls.title = vars(cls).get("title", cls.name)
            cls.fidelity = vars(cls).get("fidelity", Fidelity.OWN)
            cls.departures = vars(cls).get("departures", ())
            cls.compared = vars(cls).get("compared", "")
            cls.investigation = vars(cls).get("investigation", "")
            register(cls)

    @classmethod
    def variant_names(cls) -> list[str]:
        general = {"depth-N": "depth", ON_ROBERTA: "encoder"}
        return [DEFAULT, *cls.variants, *(v for v, s in general.items() if hasattr(cls.config, s))]

    def view(self, split: Split) -> Split:
        """A split as this model is to see it."""
        return self.config.rewired(split) if isinstance(self.config, TreeConfig) else split

    def features(self, item: Item) -> Mapping[str, np.ndarray]:
        """Arrays to build for each example, once. They arrive padded in `Batch.features`."""
        return {}

    def forward(self, batch: Batch) -> Output:
        raise NotImplementedError

    def to_safetensors(self) -> bytes:
        """The parameters and buffers."""
        return save({name: value.cpu().clone() for name, value in self.state_dict().items()})

    def pretrained(self) -> nn.ModuleList:
        """The parts that come trained."""
        encoders = (module for module in self.modules() if isinstance(module, PretrainedEncoder))
        return nn.ModuleList(encoder.transformer for encoder in encoders)

    def initialise(self, recipe: Recipe) -> None:
        """Draw the weights of every new standard layer. Bare parameters keep their own start."""
        kept = set(self.pretrained().modules())
        standard = nn.Linear | nn.RNNBase | nn.RNNCellBase | nn.Conv1d | nn.Embedding
        for module in self.modules():
            if (
                recipe.initial_weights == "torch"
                or module in kept
                or not isinstance(module, standard)
            ):
                continue
            for weight in module.parameters():
                if weight.dim() == 1:
                    nn.init.uniform_(weight, -(len(weight) ** -0.5), len(weight) ** -0.5)
                elif recipe.initial_weights == "small":
                    nn.init.uniform_(weight, -0.01, 0.01)
                else:
                    nn.init.xavier_uniform_(weight)
