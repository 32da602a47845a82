"""What the two papers print."""

from functools import cache
from pathlib import Path

import pandas as pd

from absa_lib.data.catalogue import BENCHMARKS
from absa_lib.models.base import DEFAULT
from absa_lib.training.metrics import Scores

MAIN_TABLES = {"sdtgcn": 4, "rag-tcgcn": 5}
"""The table in which each paper sets its model beside the baselines."""
SPELLINGS = {
    "asgcn-dg": ("asgcn", DEFAULT),
    "syngcn": ("rag-tcgcn", "syn"),
    "semgcn": ("rag-tcgcn", "sem"),
    "comom": ("rag-tcgcn", "common"),
    "tcgcn": ("rag-tcgcn", "tcgcn"),
}
"""The rows that are not a model's name. SDTGCN's ablations are only drawn."""


@cache
def _scores() -> dict[tuple[str, int, str, str, str], Scores]:
    """By paper, table, model, variant and dataset, in the order of printing."""
    rows = pd.read_csv(Path(__file__).with_name("published.csv")).to_numpy().tolist()
    return {
        (paper, table, *SPELLINGS.get(row.lower(), (row.lower(), DEFAULT)), dataset): Scores(
            *scores
        )
        for paper, table, row, dataset, *scores in rows
    }


def published_scores(
    model: str, dataset: str, variant: str = DEFAULT, paper: str | None = None
) -> Scores | None:
    """The printed scores, if any: one paper's, or else SDTGCN's before RAG-TCGCN's."""
    found = (
        scores
        for (source, _, *key), scores in _scores().items()
        if key == [model, variant, dataset] and paper in (None, source)
    )
    return next(found, None)


def best_printed(dataset: str) -> Scores | None:
    """The greatest accuracy and the greatest macro-F1 of any model in either paper."""
    printed = [scores for key, scores in _scores().items() if key[-1] == dataset]
    return Scores(*map(max, zip(*printed, strict=True))) if printed else None


def main_table(paper: str) -> tuple[list[str], list[str]]:
    """The models and the datasets of a paper's main table."""
    keys = [key for key in _scores() if key[:2] == (paper, MAIN_TABLES[paper])]
    datasets = [dataset for dataset in BENCHMARKS if any(key[4] == dataset for key in keys)]
    return list(dict.fromkeys(key[2] for key in keys)), datasets


def published_counts() -> pd.DataFrame:
    """Examples per class, from SDTGCN's Table 3 and RAG-TCGCN's Table 2."""
    return pd.read_csv(Path(__file__).with_name("published_counts.csv"))
