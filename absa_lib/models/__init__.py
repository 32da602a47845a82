"""The two papers' models, every file in `baselines/`, and our own two."""

from importlib import import_module
from pkgutil import iter_modules

from absa_lib.models import baselines
from absa_lib.models.registry import MODELS, OURS, get_model, model_names

__all__ = ["FLOORS", "LEADING", "LIBRARY", "MODELS", "OURS", "PAPERS", "get_model", "model_names"]

PAPERS = ("sdtgcn", "rag-tcgcn")
"""The models under study."""
LEADING = (*PAPERS, "asgcn")
"""Those, and the yardstick of our set-up."""
FLOORS = ("majority", "bilstm")
"""What any model of aspects should beat."""

for _name in PAPERS:
    import_module(f"{__name__}.{_name.replace('-', '_')}")
for _module in iter_modules(baselines.__path__, f"{baselines.__name__}."):
    import_module(_module.name)

LIBRARY = tuple(MODELS)
"""The two papers' models, their baselines and the floors. `MODELS` has every model."""

for _name in OURS:
    import_module(f"{__name__}.{_name}")
