"""Settings that check themselves, and the training recipe that every model has."""

import json
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal, get_args, get_origin, get_type_hints

from absa_lib.errors import AbsaError, unknown

Value = bool | int | float | str

_kinds: Callable[[type], dict[str, Any]] = cache(get_type_hints)


def number(default: float, least: float = 0, below: float = math.inf) -> Any:
    """A field whose value is at least `least` and less than `below`."""
    return field(default=default, metadata={"range": (least, below)})


def as_typed(value: Any, like: object) -> Any:
    """Read text from a command line (`false`, `1e-4`) where a value like `like` is expected."""
    if isinstance(value, str) and not isinstance(like, str):
        with suppress(ValueError):
            return json.loads(value.lower())
    return value


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A record that lacks a field is read as having its default, so a default never changes.

    To change what a model does by default, put the new value in its `adopted`.
    """

    def __post_init__(self) -> None:
        kinds = _kinds(type(self))
        for setting in fields(self):
            name, kind, value = setting.name, kinds[setting.name], getattr(self, setting.name)
            least, below = setting.metadata.get("range", (None, None))
            if get_origin(kind) is Literal:
                if value not in get_args(kind):
                    raise unknown(name, value, get_args(kind))
            elif type(value) is not kind and (kind, type(value)) != (float, int):
                raise AbsaError(f"{name} must be of type {kind.__name__}, not {value!r}.")
            elif least is not None and not least <= value < below:
                limit = f" and below {below}" if below < math.inf else ""
                raise AbsaError(f"{name} must be at least {least}{limit}, not {value!r}.")


@dataclass(frozen=True, kw_only=True)
class Recipe(Settings):
    """How cross-entropy is minimised. The defaults are ASGCN's."""

    optimiser: Literal["adam", "adamax"] = "adam"
    learning_rate: float = number(1e-3)
    encoder_rate: float = number(2e-5)
    """The learning rate of a pretrained encoder, which has no weight decay."""
    schedule: Literal["constant", "linear"] = "constant"
    """`linear` raises the rates over the first tenth of `most_epochs`, then lowers them to 0."""
    l2: float = number(1e-5)
    """The optimiser's coupled weight decay, on every trained parameter."""
    batch_size: int = number(32, least=1)
    """Aspects per batch, as nearly as whole sentences allow."""
    initial_weights: Literal["xavier", "small", "torch"] = "xavier"
    """Matrices start from Xavier's uniform distribution, U(-0.01, 0.01) or PyTorch's defaults."""
    clip: float = number(0.0)
    """The greatest norm of a gradient. 0 leaves it as it is."""
    averaging: float = number(0.0)
    """The weights that are scored and kept are a moving average, over about this many epochs."""
    least_epochs: int = number(10, least=1)
    patience: int = number(5, least=1)
    most_epochs: int = number(50, least=1)


@dataclass(frozen=True, kw_only=True)
class TaughtRecipe(Recipe):
    """A model whose recipe is one of these can also learn from examples that a teacher labels."""

    teacher: str = ""
    """A Hugging Face encoder's name or folder. It is first fine-tuned as the model `roberta`."""
    other_spans: int = number(1)
    """The most runs of nouns, besides a sentence's aspects, that the teacher labels."""
    recombinations: int = number(1)
    """New sentences of two clauses that the teacher labels, for each training sentence."""
    rewordings: int = number(0)
    """Copies of each training sentence, with some words swapped, that the teacher labels."""
