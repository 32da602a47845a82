"""The sentences of the book and the README that hold numbers, written from the records."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from absa_lib.analysis.intervals import t_interval
from absa_lib.analysis.published import published_scores
from absa_lib.analysis.readings import Search
from absa_lib.analysis.scores import Result, score_table, where
from absa_lib.data.examples import LABELS
from absa_lib.models import get_model
from absa_lib.models.base import DEFAULT, Fidelity
from absa_lib.training.protocols import AS_PUBLISHED, HELD_OUT, TEST_PICKED

MEANINGS = {
    Fidelity.AUTHORS: "We wrote it from a reading of its authors' code.",
    Fidelity.PAPER: "We wrote it from its paper, accounts of that, or a third party's code.",
    Fidelity.APPROXIMATION: "It is our reading of a description, and no verdict rests on it.",
    Fidelity.OWN: "It comes from no paper.",
}


def listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, state: str) -> str:
    return f"{count or 'none'} {'are' if count > 1 else 'is'} {state}"


def points(gap: float) -> str:
    return f"{abs(gap):.1f} points {'below' if gap < 0 else 'above'}"


def _gaps(results: Sequence[Result], model: str, protocol: str) -> dict[str, pd.Series]:
    """Each run's accuracy less the printed one, for the datasets that have a printed one."""
    scores = where(score_table(results), model=model, variant=DEFAULT, protocol=protocol)
    return {
        str(dataset): runs.accuracy - printed.accuracy
        for dataset, runs in scores.groupby("dataset")
        if (printed := published_scores(model, str(dataset)))
    }


def _mean(gaps: dict[str, pd.Series]) -> float:
    return float(sum(runs.mean() for runs in gaps.values()) / len(gaps))


def reproduction(results: Sequence[Result], model: str) -> str:
    """How far a model is from its printed accuracy."""
    title, held_out = get_model(model).title, _gaps(results, model, HELD_OUT)
    if not held_out:
        return f"Runs of {title} that have a printed score to compare with are missing here."
    datasets = listed(dataset.title() for dataset in held_out)
    short = sum(t_interval(runs).high < 0 for runs in held_out.values())
    return (
        f"Under `held-out`, {title}'s accuracy is {points(_mean(held_out))} the printed figure, "
        f"on average over {datasets}. Its whole 95% interval lies below that figure on {short} of "
        f"those {len(held_out)}. With the epoch picked on the test set, it is "
        f"{points(_mean(_gaps(results, model, TEST_PICKED)))}."
    )


def authors_protocol(results: Sequence[Result], model: str) -> str:
    """How far a model is from its printed accuracy when it is scored as the field's code scores."""
    title, gaps = get_model(model).title, _gaps(results, model, AS_PUBLISHED)
    if not gaps:
        return f"The `as-published` runs of {title} are missing."
    each = listed(
        f"{points(runs.mean())} on {dataset.title()} ({len(runs)} seeds)"
        for dataset, runs in gaps.items()
    )
    return f"Under `as-published`, against its printed accuracy, {title} is {each}."


def origin(model: str) -> str:
    """Where a model comes from, how closely we follow it, and how that was checked."""
    kind = get_model(model)
    lines = [f"**Source.** {kind.source}."] if kind.source else []
    lines.append(f"**Fidelity: {kind.fidelity}.** {MEANINGS[kind.fidelity]}")
    if kind.compared:
        lines[-1] += f" From the same weights, its logits were those of {kind.compared}."
    return "\n\n".join([*lines, "\n".join(f"- {departure}" for departure in kind.departures)])


def hardest_label(results: Sequence[Result]) -> str:
    """The label with the lowest recall over all the `held-out` runs."""
    matrices = [record.confusion["test"] for _, record in results if record.protocol == HELD_OUT]
    if not matrices:
        return ""
    counts = np.sum(matrices, axis=0)
    recall = counts.diagonal() / counts.sum(axis=1)
    worst, best = np.nanargmin(recall), np.nanargmax(recall)
    return (
        f"Over all these runs, the model gets {recall[worst]:.0%} of the {LABELS[worst]} examples "
        f"right, and {recall[best]:.0%} of the {LABELS[best]} ones."
    )


def chosen_reading(search: Search) -> str:
    if not search.complete:
        return "Some runs of this search are missing, so its choice is not final."
    pairs = f"{len(search.readings)} readings, each on {len(search.scores)} pairs of runs"
    if not (winners := search.winners()):
        best = search.gains.mean().idxmax()
        gain = t_interval(search.gains[best])
        return (
            f"Of {pairs}, none clearly beats the closest, which stays the default. The most "
            f"promising is *{search.readings[best].text}*, at {gain.mean:+.1f} points. A search "
            f"this small can miss a real gain: its interval reaches {gain.high:+.1f}."
        )
    names = listed(f"*{search.readings[name].text}*" for name in winners)
    return f"Of {pairs}, the default adopts {names}."


def resources(results: Sequence[Result]) -> str:
    """Which parser, vectors and lexicon the runs used, as their records say."""
    parts = [
        f"{kind}: {listed(f'`{name}`' for name in sorted(names))}"
        for kind in ("parser", "vectors", "lexicon")
        if (names := {record.data[kind] for _, record in results if kind in record.data})
    ]
    return "; ".join(parts).capitalize() + "." if parts else ""


def compute(results: Sequence[Result]) -> str:
    if not results:
        return "No run has been made."
    records = {id(record): record for _, record in results}.values()  # variants may share a run
    hours = sum(record.seconds for record in records) / 3600
    devices, precisions = (
        listed(sorted({record.environment[what] for record in records}))
        for what in ("device", "precision")
    )
    return f"These {len(records)} runs took {hours:.1f} hours in all, on {devices} in {precisions}."
