"""A model with every setting resolved."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from absa_lib.data.corpus import Split
from absa_lib.errors import AbsaError, unknown
from absa_lib.models.base import DEFAULT, ON_ROBERTA, Model
from absa_lib.models.hub import ROBERTA, resolved
from absa_lib.models.pretrained import FINE_TUNING, PretrainedConfig
from absa_lib.models.registry import MODELS
from absa_lib.models.roberta import RoBERTa
from absa_lib.models.settings import Recipe, Settings, TaughtRecipe, Value, as_typed


@dataclass(frozen=True)
class Setup:
    model: type[Model]
    config: Settings
    recipe: Recipe

    @classmethod
    def closest(cls, model: type[Model]) -> "Setup":
        """The reading closest to the model's paper."""
        if "name" not in vars(model):
            raise AbsaError(f"{model.__name__} needs a `name` of its own, to keep its runs under.")
        return cls(model, model.config, model.recipe)

    @classmethod
    def of(cls, model: type[Model], variant: str = DEFAULT) -> "Setup":
        """A model's defaults, changed by a variant: its own, `depth-N` or `on-roberta`."""
        setup = cls.closest(model).changed(model.adopted)
        if depth := re.fullmatch(r"depth-(\d+)", variant):
            return setup.changed({"depth": int(depth[1])})
        if variant == ON_ROBERTA:
            return setup.with_encoder(ROBERTA)
        variants = {DEFAULT: {}, **model.variants}
        if variant not in variants:
            raise unknown(f"variant of {model.name}", variant, model.variant_names())
        return setup.changed(variants[variant])

    @classmethod
    def stored(cls, model: type[Model], settings: Mapping[str, Value]) -> "Setup":
        """From a record's or a checkpoint's settings, which may be older than some fields."""
        closest = cls.closest(model)
        return closest.changed({**closest.assumed, **settings})

    @cached_property
    def settings(self) -> dict[str, Value]:
        return asdict(self.config) | asdict(self.recipe)

    @cached_property
    def assumed(self) -> dict[str, Value]:
        """What a record that is older than a setting is taken to have used."""
        return asdict(type(self.config)()) | asdict(type(self.recipe)())

    @property
    def encoder(self) -> str:
        """The pretrained encoder's name or folder, if there is one."""
        return self.config.encoder if isinstance(self.config, PretrainedConfig) else ""

    @property
    def teacher(self) -> "Setup | None":
        """The model that is fine-tuned first, to label more examples for this one."""
        if isinstance(self.recipe, TaughtRecipe) and self.recipe.teacher:
            return Setup.of(RoBERTa).changed({"encoder": self.recipe.teacher})
        return None

    @property
    def fine_tunes(self) -> bool:
        """Whether a run trains a pretrained encoder, as its own or as its teacher."""
        return bool(self.encoder or self.teacher)

    @property
    def variant(self) -> str:
        """The name that `of` knows these settings by, or else how they differ from the default."""
        names = [DEFAULT, *self.model.variants, *[ON_ROBERTA] * bool(self.encoder)]
        if "depth" in self.settings:
            names.append(f"depth-{self.settings['depth']}")
        for name in names:
            if Setup.of(self.model, name) == self:
                return name
        default = Setup.of(self.model)
        usual = default.settings | (FINE_TUNING if self.encoder and not default.encoder else {})
        return " ".join(f"{k}={v}" for k, v in self.settings.items() if v != usual[k])

    def changed(self, changes: Mapping[str, Value]) -> "Setup":
        """With other values for fields of the config or the recipe.

        A model that is given its first `encoder` gets a recipe for fine-tuning too.
        """
        for name in changes:
            if name not in self.settings:
                raise unknown(f"setting of {self.model.name}", name, self.settings)
        changes = {name: as_typed(value, self.settings[name]) for name, value in changes.items()}
        if changes.get("encoder") and not self.encoder:
            changes = FINE_TUNING | changes
        for name in ("encoder", "teacher"):
            if isinstance(folder := changes.get(name), str):
                changes[name] = resolved(folder)
        config = {name: value for name, value in changes.items() if hasattr(self.config, name)}
        recipe: dict[str, Any] = {
            name: value for name, value in changes.items() if name not in config
        }
        return Setup(self.model, replace(self.config, **config), replace(self.recipe, **recipe))

    def limited(self, epochs: int) -> "Setup":
        """Stopping after at most this many epochs. 0 leaves the recipe as it is."""
        return self.changed({"most_epochs": epochs}) if epochs else self

    def with_encoder(self, encoder: str) -> "Setup":
        """With a pretrained encoder, by name or folder. An empty name changes nothing."""
        if encoder and "encoder" not in self.settings:
            able = ", ".join(n for n, m in MODELS.items() if isinstance(m.config, PretrainedConfig))
            raise AbsaError(f"{self.model.name} takes no pretrained encoder. These do: {able}.")
        return self.changed({"encoder": encoder}) if encoder else self

    def with_other_encoder(self, encoder: str) -> "Setup":
        """With this in place of the encoder or the teacher, if there is one."""
        role = "teacher" if self.teacher else "encoder"
        return self.changed({role: encoder}) if encoder and self.fine_tunes else self

    def build(self, train: Split) -> Model:
        model = self.model(self.config, train)
        model.initialise(self.recipe)
        return model
