"""The papers' claims, and the one rule that gives each its verdict."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from absa_lib.analysis.entries import model_and_variant
from absa_lib.analysis.findings import counted, listed
from absa_lib.analysis.intervals import LEVEL, Interval
from absa_lib.analysis.published import published_scores
from absa_lib.analysis.significance import Effect, Evidence
from absa_lib.analysis.tables import MISSING, span
from absa_lib.errors import AbsaError
from absa_lib.models import get_model

CLAIMS_FILE = "claims.toml"
PRINTED = "printed"
SUPPORTED, CONTRADICTED, INCONCLUSIVE = "supported", "contradicted", "inconclusive"


@dataclass(frozen=True)
class Claim:
    """A table of claims.toml, which says what the fields mean."""

    name: str
    paper: str
    source: str
    claim: str
    better: Sequence[str]
    worse: Sequence[str]
    datasets: Sequence[str]

    @property
    def rivals(self) -> list[str]:
        return [entry for entry in self.worse if entry != PRINTED]

    @property
    def claimed(self) -> float | None:
        """The effect in the paper's tables. There is none for a claim of direction."""
        if not self.rivals:
            return 0.0
        difference = self._printed(self.better) - self._printed(self.rivals)
        return None if np.isnan(difference) else difference

    def effect(self, evidence: Evidence) -> Effect | None:
        effect = evidence.effect(self.better, self.rivals, self.datasets)
        return effect.less(self._printed(self.better)) if effect and not self.rivals else effect

    def _printed(self, entries: Sequence[str]) -> float:
        """The mean over datasets of those entries that have a printed accuracy on each."""
        named, means = list(map(model_and_variant, entries)), []
        for dataset in self.datasets:
            scores = (published_scores(model, dataset, v, self.paper) for model, v in named)
            means.append(np.mean([score.accuracy for score in scores if score] or np.nan))
        return float(np.mean(means))


def read_claims(folder: Path) -> list[Claim]:
    """A study's, if it has any."""
    if not (path := folder / CLAIMS_FILE).exists():
        return []
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8"))
        return [Claim(name, **table) for name, table in tables.items()]
    except (tomllib.TOMLDecodeError, TypeError) as error:
        raise AbsaError(f"{path}: {error}") from error


def corrected_level(claims: int) -> float:
    """Bonferroni's: all of this many intervals hold at once, 19 times in 20."""
    return 1 - (1 - LEVEL) / claims


def rule(interval: Interval, claimed: float | None) -> str:
    """An effect that is there supports a claim, even if it is smaller than the printed one."""
    if interval.low > 0:
        return SUPPORTED
    return CONTRADICTED if interval.high < (claimed or 0) else INCONCLUSIVE


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    seeds: Sequence[int]
    """How many it rests on, for each of its datasets."""
    effect: Effect | None
    level: float

    @property
    def interval(self) -> Interval | None:
        return self.effect.interval(self.level) if self.effect else None

    @property
    def word(self) -> str:
        return rule(self.interval, self.claim.claimed) if self.interval else MISSING

    def sentence(self) -> str:
        opening = f"*{self.claim.claim}*"
        if not self.interval:
            return f"{opening}: its runs are **missing**."
        claimed = self.claim.claimed if self.claim.rivals else None
        printed = "" if claimed is None else f", where the paper prints {claimed:+.1f}"
        return (
            f"{opening}: **{self.word}**. We find {self.interval} points over "
            f"{span(self.seeds)} seeds{printed}."
        )


class Verdicts(list[Verdict]):
    @classmethod
    def of(cls, claims: Sequence[Claim], evidence: Evidence) -> "Verdicts":
        return cls(
            Verdict(
                claim,
                [len(evidence.seeds([*claim.better, *claim.rivals], d)) for d in claim.datasets],
                claim.effect(evidence),
                corrected_level(len(claims)),
            )
            for claim in claims
        )

    def on(self, paper: str) -> "Verdicts":
        return Verdicts(verdict for verdict in self if verdict.claim.paper == paper)

    def answer(self, *names: str) -> str:
        """A list in Markdown, of the claims with these names."""
        lines = [f"- {verdict.sentence()}" for verdict in self if verdict.claim.name in names]
        return "\n".join(lines) or "The claims are missing."

    def tally(self, paper: str) -> str:
        if not (counts := Counter(verdict.word for verdict in self.on(paper))):
            return f"The claims of {get_model(paper).title} are missing."
        parts = [counted(counts[word], word) for word in (SUPPORTED, CONTRADICTED, INCONCLUSIVE)]
        lacking = f" Runs are missing for {counts[MISSING]}." if counts[MISSING] else ""
        return f"Of {get_model(paper).title}'s {counts.total()} claims, {listed(parts)}.{lacking}"

    def summary(self, paper: str) -> str:
        """The tally, over a list in Markdown of the claims that are settled."""
        lines = [
            f"- {verdict.sentence()}"
            for word in (SUPPORTED, CONTRADICTED)
            for verdict in self.on(paper)
            if verdict.word == word
        ]
        return "\n".join([self.tally(paper), "", *lines])

    def table(self) -> pd.DataFrame:
        rows = [
            (
                f"{v.claim.claim} [{v.claim.source}]",
                "above 0" if v.claim.claimed is None else f"{v.claim.claimed:+.1f}",
                str(v.interval or ""),
                span(v.seeds),
                v.word,
            )
            for v in self
        ]
        return pd.DataFrame(rows, columns=["Claim", "Claimed", "Found", "Seeds", "Verdict"])

    def to_csv(self) -> str:
        rows = [(v.claim.paper, v.claim.claim, *(v.interval or [np.nan] * 3), v.word) for v in self]
        columns = ["paper", "claim", "effect", "ci_low", "ci_high", "verdict"]
        table = pd.DataFrame(rows, columns=columns)
        return table.to_csv(index=False, float_format="%.2f", lineterminator="\n")
