"""How the `held-out` runs fare on perturbed text, on the other domain and on slices."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from absa_lib.analysis.answers import Answers, arts_of
from absa_lib.analysis.findings import listed
from absa_lib.analysis.grid import Grid, Row, model_rows
from absa_lib.analysis.scores import METRICS
from absa_lib.analysis.significance import Evidence
from absa_lib.analysis.tables import estimate
from absa_lib.data.catalogue import OTHER_DOMAIN, dataset_title
from absa_lib.data.examples import LABELS

KINDS = ("Original", "RevTgt", "RevNon", "AddDiff")
"""ARTS's names for its perturbations, by their numbers."""
ARS = "ARS"
SHORT, LONG = 12, 25
"""A short sentence has at most the first, in tokens, and a long one more than the second."""
SLICE_GROUPS = {
    "label": [label.title() for label in LABELS],
    "kind of sentence": ["Mixed", "Negation", "Short", "Long"],
}

Right = NDArray[np.bool_]


def robustness_score(right: Right, groups: Sequence[int]) -> float:
    """ARS: the percentage of groups whose every example is right."""
    return float(100 * pd.Series(right).groupby(np.asarray(groups)).all().mean())


def arts_scores(right: Right, arts: Answers, with_original: bool) -> dict[str, float]:
    """ARS, and for each kind its accuracy or else the ARS of it and its originals alone."""
    groups, kinds = np.array(arts.sentences), np.array(arts.kinds)
    scores = {}
    for kind, name in enumerate(KINDS):
        chosen = kinds == kind
        if with_original:
            chosen |= (kinds == 0) & np.isin(groups, groups[chosen])
        scores[name] = robustness_score(right[chosen], groups[chosen].tolist())
    return scores | {ARS: robustness_score(right, arts.sentences)}


def arts(
    evidence: Evidence,
    models: Sequence[str],
    dataset: str,
    stored: Mapping[str, Answers],
    with_original: bool = False,
) -> Grid:
    answers = stored.get(arts_of(dataset))
    scores = {
        model: [
            arts_scores(answers.right(run, "arts"), answers, with_original)
            for run in evidence.runs(model, dataset).values()
            if answers
        ]
        for model in models
    }
    columns = {name: name for name in (*KINDS, ARS)}
    what = f"{dataset_title(dataset)} (%)"
    return Grid.of(
        model_rows(models), columns, what, lambda row, name: [s[name] for s in scores[row.model]]
    ).ranked(ARS)


def transfer(evidence: Evidence, models: Sequence[str]) -> Grid:
    """Accuracy on each domain's test set, after training on that domain and on the other."""
    pairs = [(a, b) for b, other in OTHER_DOMAIN.items() for a in (b, other)]
    columns = {
        f"{a} {b}": dataset_title(a) + f" to {dataset_title(b)}" * (a != b)
        for a, b in pairs
        if a in evidence.answers
    }

    def values(row: Row, column: str) -> list[float]:
        trained, tested = column.split()
        split = "test" if trained == tested else "transfer"
        return [run.scores(split).accuracy for run in evidence.runs(row.model, trained).values()]

    return Grid.of(model_rows(models), columns, "Accuracy (%)", values).ranked()


def test_scores(evidence: Evidence, models: Sequence[str], dataset: str) -> Grid:
    def values(row: Row, metric: str) -> list[float]:
        return evidence.scores(row.model, dataset, metric)

    what = f"{dataset_title(dataset)} (%)"
    return Grid.of(model_rows(models), METRICS, what, values).ranked("accuracy")


def slices(test: Answers) -> dict[str, Right]:
    """Which examples are in each slice. All but the classes are of an example's sentence."""
    labels, lengths = pd.Series(test.labels), np.array(test.lengths)
    return {name.title(): np.asarray(labels == n) for n, name in enumerate(LABELS)} | {
        "Mixed": np.asarray(labels.groupby(np.array(test.sentences)).transform("nunique") > 1),
        "Negation": np.array(test.negations) > 0,
        "Short": lengths <= SHORT,
        "Long": lengths > LONG,
        "All": lengths > 0,
    }


def slice_errors(evidence: Evidence, models: Sequence[str]) -> Grid:
    """Errors over all the test sets' examples together, for the seeds that all of them have."""
    tests = {name: test for name, test in evidence.answers.items() if test and test.lengths}
    parts = [slices(test) for test in tests.values()]
    masks = {name: np.concatenate([part[name] for part in parts]) for name in (parts or [{}])[0]}

    def wrong(model: str) -> list[Right]:
        runs = {name: evidence.runs(model, name) for name in tests}
        seeds = [s for s in next(iter(runs.values()), ()) if all(s in r for r in runs.values())]
        return [~np.concatenate([tests[d].right(runs[d][seed]) for d in tests]) for seed in seeds]

    errors = {model: wrong(model) for model in models}
    return Grid.of(
        model_rows(models),
        {name: name for name, mask in masks.items() if mask.any()},
        "Errors (%)",
        lambda row, name: [100 * run[masks[name]].mean() for run in errors[row.model]],
    )


def standing(grid: Grid, column: str, models: Sequence[str]) -> str:
    """Some models' values in a column, and the best of all."""
    rows = [row for row in grid.ranked(column).rows if grid.values[row, column]]
    if not rows:
        return "the runs are missing"
    named = [
        f"{row.title} {estimate(grid.values[row, column])}" for row in rows if row.model in models
    ]
    best = (
        f"the best of {len(rows)} models is {rows[0].title}, with {grid.mean(rows[0], column):.1f}"
    )
    return f"{listed(named)}; {best}" if named else best


def hardest_slices(grid: Grid, models: Sequence[str]) -> str:
    """For each of some models, the slice on which it errs most."""
    lines = [
        f"{row.title} errs on {grid.mean(row, 'All'):.0f}% of all examples, and most in the slice "
        f"*{(worst := max(grid.columns, key=lambda name: grid.mean(row, name)))}*, on "
        f"{grid.mean(row, worst):.0f}%."
        for row in grid.only(models).rows
        if grid.values.get((row, "All"))
    ]
    return " ".join(lines) or "The runs for the slices are missing."
