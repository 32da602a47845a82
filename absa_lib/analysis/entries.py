"""An entry names a model in one of its variants: MODEL, or MODEL/VARIANT."""

from absa_lib.models import get_model
from absa_lib.models.base import DEFAULT, ON_ROBERTA, Model
from absa_lib.models.setup import Setup

OUR_ENTRIES = ("roberta", "compact/taught", "compact")
"""What we offer in place of the papers' models."""


def model_and_variant(entry: str) -> tuple[str, str]:
    model, _, variant = entry.partition("/")
    return model, variant or DEFAULT


def entry_of(model: str, variant: str) -> str:
    """A variant that is already an entry stays as it is."""
    return variant if "/" in variant else f"{model}/{variant}"


def model_of(entry: str) -> type[Model]:
    return get_model(model_and_variant(entry)[0])


def setup_of(entry: str) -> Setup:
    return Setup.of(model_of(entry), model_and_variant(entry)[1])


def title_of(entry: str) -> str:
    variant = model_and_variant(entry)[1]
    endings = {DEFAULT: "", ON_ROBERTA: " on RoBERTa"}
    return model_of(entry).title + endings.get(variant, f" ({variant})")
