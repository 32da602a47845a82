"""The papers' case studies, over every seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from absa_lib.analysis.entries import model_and_variant
from absa_lib.analysis.findings import listed
from absa_lib.analysis.significance import Evidence
from absa_lib.analysis.tables import MISSING
from absa_lib.data.catalogue import CASES, dataset_title
from absa_lib.data.examples import LABELS, Example
from absa_lib.models import PAPERS, get_model
from absa_lib.records.record import Record

CHANNELS = {"syn": "SynGCN", "sem": "SemGCN", "common": "Common channel"}
"""RAG-TCGCN's single channels."""


@dataclass(frozen=True)
class Case:
    number: int
    """Its place among a record's cases."""
    example: Example
    dataset: str
    """The one whose runs it is put to."""
    printed: dict[str, bool]
    """Whether the paper shows each entry as right."""

    def is_right(self, record: Record) -> bool:
        return bool(np.argmax(record.case_probabilities[self.number]) == self.example.label)


def cases_of(paper: str, datasets: Sequence[str]) -> list[Case]:
    """Each case goes to its own domain's dataset or, if that is not among these, to the first."""
    table = pd.read_csv(Path(__file__).with_name("published_cases.csv"))
    groups = table.groupby(["paper", "aspect", "dataset"], sort=False)
    return [
        Case(
            number,
            example,
            str(dataset) if dataset in datasets else datasets[0],
            dict(zip(rows.entry, rows.right, strict=True)),
        )
        for number, (example, ((its, _, dataset), rows)) in enumerate(
            zip(CASES.read(), groups, strict=True)
        )
        if its == paper
    ]


def entry_title(entry: str) -> str:
    model, variant = model_and_variant(entry)
    return CHANNELS.get(variant, get_model(model).title)


def sentences(cases: Sequence[Case]) -> pd.DataFrame:
    rows = [
        (c.example.text, c.example.aspect, LABELS[c.example.label], dataset_title(c.dataset))
        for c in cases
    ]
    return pd.DataFrame(rows, columns=["Sentence", "Aspect", "Label", "Trained on"])


def _outcomes(evidence: Evidence, case: Case, entry: str) -> list[bool]:
    return list(map(case.is_right, evidence.runs(entry, case.dataset).values()))


def shares(evidence: Evidence, cases: Sequence[Case]) -> pd.DataFrame:
    """The share of seeds that get each case right, under what the paper prints."""
    rows = []
    for entry in cases[0].printed:
        printed = ("right" if case.printed[entry] else "wrong" for case in cases)
        outcomes = (_outcomes(evidence, case, entry) for case in cases)
        ours = (f"{np.mean(o):.0%} of {len(o)} right" if o else MISSING for o in outcomes)
        rows += [[entry_title(entry), "published", *printed], ["", "our seeds", *ours]]
    return pd.DataFrame(rows, columns=["Model", "", *(case.example.aspect for case in cases)])


def finding(evidence: Evidence) -> list[str]:
    """For each paper, how often its own model is right, and how much of its table recurs."""
    lines = []
    for paper in PAPERS:
        title, cases = get_model(paper).title, cases_of(paper, list(evidence.answers))
        cells = {(c.number, e): _outcomes(evidence, c, e) for c in cases for e in c.printed}
        if not all(cells.values()):
            lines.append(f"**{title}.** Runs for its table are missing.")
            continue
        own = (f"{np.mean(cells[c.number, paper]):.0%} for *{c.example.aspect}*" for c in cases)
        agreed = sum(
            np.mean(np.equal(cells[case.number, entry], right)) > 0.5
            for case in cases
            for entry, right in case.printed.items()
        )
        lines.append(
            f"**{title}.** The share of its seeds that are right is {listed(own)}. Most seeds "
            f"agree with the printed table in {agreed} of its {len(cells)} cells."
        )
    return lines
