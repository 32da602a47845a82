"""What the two papers print."""

from functools import cache
from pathlib import Path

import pandas as pd

from absa_lib.models import get_model
from absa_lib.models.base import DEFAULT
from absa_lib.training.metrics import Scores

ABLATION_ROWS = {"syn": "SynGCN", "sem": "SemGCN", "common": "Comom", "tcgcn": "TCGCN"}
"""The rows of RAG-TCGCN's Table 6, as it spells them. SDTGCN's ablations are only drawn."""


@cache
def _scores() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("published.csv"))


def published_scores(model: str, dataset: str, variant: str = DEFAULT) -> Scores | None:
    """The printed scores, if any: from SDTGCN's Table 4, or else RAG-TCGCN's Tables 5 and 6."""
    row = get_model(model).title if variant == DEFAULT else ABLATION_ROWS.get(variant)
    table = _scores()
    found = table[(table.model == row) & (table.dataset == dataset)]
    return Scores(found.accuracy.iloc[0], found.macro_f1.iloc[0]) if len(found) else None


def published_counts() -> pd.DataFrame:
    """Examples per class, from SDTGCN's Table 3 and RAG-TCGCN's Table 2."""
    return pd.read_csv(Path(__file__).with_name("published_counts.csv"))
