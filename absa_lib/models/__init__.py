"""The models, by name."""

from absa_lib.errors import unknown
from absa_lib.models.asgcn import ASGCN
from absa_lib.models.base import Model
from absa_lib.models.rag_tcgcn import RAGTCGCN
from absa_lib.models.sdtgcn import SDTGCN

MODELS: dict[str, type[Model]] = {model.name: model for model in (SDTGCN, RAGTCGCN, ASGCN)}


def get_model(name: str) -> type[Model]:
    if name.lower() not in MODELS:
        raise unknown("model", name, MODELS)
    return MODELS[name.lower()]
