"""Our own models against the best that the papers print, and against the best of our reruns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from absa_lib.analysis.entries import title_of
from absa_lib.analysis.findings import listed
from absa_lib.analysis.grid import Grid, Row, model_rows
from absa_lib.analysis.intervals import t_interval
from absa_lib.analysis.published import best_printed
from absa_lib.analysis.scores import METRICS
from absa_lib.analysis.significance import Evidence
from absa_lib.data.catalogue import dataset_title


@dataclass(frozen=True)
class Contest:
    ours: Sequence[str]
    reruns: Sequence[str]
    evidence: Evidence

    @cached_property
    def rival(self) -> str | None:
        """The rerun with the best mean accuracy."""
        means = self.evidence.mean_accuracy(self.reruns).dropna()
        return str(means.idxmax()) if len(means) else None

    def scores(self, metric: str = "accuracy") -> Grid:
        def values(row: Row, dataset: str) -> list[float]:
            return self.evidence.scores(row.model, dataset, metric)

        rows = model_rows([*self.ours, *filter(None, [self.rival])])
        columns = {name: dataset_title(name) for name in self.evidence.answers}
        printed = {
            (row, dataset): getattr(best, metric)
            for dataset in columns
            if (best := best_printed(dataset))
            for row in rows
        }
        return replace(Grid.of(rows, columns, f"{METRICS[metric]} (%)", values), printed=printed)

    def against_print(self, entry: str) -> str:
        """On how many test sets an entry's mean beats the best printed score, and by how much."""
        sentences = []
        for metric, name in (("accuracy", "accuracy"), ("macro_f1", "macro-F1")):
            gaps = {
                dataset: t_interval([score - getattr(best, metric) for score in scores])
                for dataset in self.evidence.answers
                if (best := best_printed(dataset))
                and (scores := self.evidence.scores(entry, dataset, metric))
            }
            if not gaps:
                return "Its runs on the benchmarks are missing."
            above = sum(gap.mean > 0 for gap in gaps.values())
            clear = sum(gap.low > 0 for gap in gaps.values())
            each = ", ".join(f"{dataset_title(d)} {gap.mean:+.1f}" for d, gap in gaps.items())
            sentences.append(
                f"Its {name} is above the best printed on {above or 'none'} of {len(gaps)}"
                + f" benchmarks, and clearly so on {clear or 'none'}" * bool(above)
                + f" ({each})."
            )
        return " ".join(sentences)

    def against_reruns(self, entry: str) -> str:
        rival = self.rival
        if not rival or (means := self.evidence.mean_accuracy([entry, rival])).hasnans:
            return "Runs are missing for a comparison with our reruns."
        return (
            f"Its mean accuracy is {means[entry]:.1f}, against {means[rival]:.1f} for the best "
            f"rerun, {title_of(rival)}. {lead(self.evidence, entry, rival)}"
        )

    def headline(self) -> str:
        """Everyone's mean accuracy, beside that of the best printed scores."""
        if not self.rival or (means := self.evidence.mean_accuracy(self.ours)).hasnans:
            return "Runs are missing to set our own models beside the others."
        (rerun,) = self.evidence.mean_accuracy([self.rival])
        ours = listed(f"{mean:.1f} for {title_of(str(entry))}" for entry, mean in means.items())
        text = (
            f"Mean `held-out` accuracy is {ours}, against {rerun:.1f} for the best rerun, "
            f"{title_of(self.rival)}."
        )
        printed = [best.accuracy for d in self.evidence.answers if (best := best_printed(d))]
        if len(printed) == len(self.evidence.answers):
            text += f" The best accuracies that the papers print average {fmean(printed):.1f}."
        return text

    def finding(self, entry: str) -> str:
        return f"- **{title_of(entry)}.** {self.against_print(entry)} {self.against_reruns(entry)}"


def lead(evidence: Evidence, entry: str, rival: str) -> str:
    """One entry's paired gain over another, on the datasets where both have the seeds for it."""
    covered = evidence.covered([entry, rival])
    if not (effect := evidence.effect([entry], [rival], covered)):
        return ""
    gain, rest = effect.interval(), [name for name in evidence.answers if name not in covered]
    state = "within the noise" if gain.low <= 0 <= gain.high else "clear"
    aside = (
        f" That leaves out {listed(map(dataset_title, rest))}, for lack of seeds." if rest else ""
    )
    return f"Its lead over {title_of(rival)} on the same seeds, {gain} points, is {state}.{aside}"
