"""The models, by name. Defining one is enough to enter it here."""

import inspect
import linecache
import re
import zlib
from typing import TYPE_CHECKING

from absa_lib.errors import AbsaError, unknown

if TYPE_CHECKING:
    from absa_lib.models.base import Model

MODELS: dict[str, type["Model"]] = {}
OURS = ("compact", "roberta")
"""What we offer in place of the papers' models."""


def get_model(name: str) -> type["Model"]:
    if (typed := name.strip().lower()) not in MODELS:
        raise unknown("model", name, MODELS)
    return MODELS[typed]


def model_names(typed: str) -> list[str]:
    """From names joined by commas. `all` is every model but `OURS`."""
    every = [name for name in MODELS if name not in OURS]
    parts = filter(None, map(str.strip, typed.lower().split(",")))
    names = (name for part in parts for name in (every if part == "all" else [part]))
    return list(dict.fromkeys(get_model(name).name for name in names))


def in_library(model: type) -> bool:
    return model.__module__.startswith("absa_lib.")


def register(model: type["Model"]) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", model.name):
        raise AbsaError(
            f"A model's name has small letters, digits, - and _, unlike {model.name!r}."
        )
    taken = MODELS.get(model.name)
    if taken and in_library(taken) and taken.__module__ != model.__module__:
        raise AbsaError(f"The library has a model called {model.name!r}. Choose another name.")
    if not in_library(model) and "maths" not in vars(model):
        model.maths = _checksum(model)
    MODELS[model.name] = model


def _checksum(model: type["Model"]) -> int:
    """Of the cells or files that define a reader's model, so that an edit makes its runs stale."""
    checksum = next(vars(c)["maths"] for c in model.__mro__ if "maths" in vars(c))
    own = (c for c in model.__mro__ if not c.__module__.startswith(("absa_lib.", "torch.")))
    for function in (f for c in own for f in vars(c).values() if inspect.isfunction(f)):
        code = function.__code__  # all there is to go by, if it was typed at a prompt
        constants = [constant for constant in code.co_consts if not inspect.iscode(constant)]
        parts = (linecache.getlines(code.co_filename), code.co_code, code.co_names, constants)
        checksum = zlib.crc32(repr(parts).encode(), checksum)
    return int(checksum)
