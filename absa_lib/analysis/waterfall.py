"""The steps from a model's `held-out` accuracy to its printed one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from absa_lib.analysis.findings import listed, points
from absa_lib.analysis.grid import Grid, Row
from absa_lib.analysis.published import published_scores
from absa_lib.analysis.scores import Result, score_table, where
from absa_lib.analysis.tables import estimate, span
from absa_lib.data.catalogue import EDITIONS, dataset_title
from absa_lib.models import get_model
from absa_lib.training.protocols import AS_PUBLISHED, HELD_OUT, PROTOCOLS, TEST_PICKED

EDITION, BEST = "edition", "best"
STEPS = {
    HELD_OUT: (HELD_OUT, ""),
    TEST_PICKED: (TEST_PICKED, "picking the epoch on the test set"),
    AS_PUBLISHED: (AS_PUBLISHED, "the rest of the field's protocol"),
    EDITION: ("On DualGCN's edition", "DualGCN's edition of the data"),
    BEST: ("The best of those seeds", "taking the best seed of {seeds}"),
}
"""Each step's title, and what it adds to the one before."""


def own_edition(model: str, dataset: str) -> str:
    """The files that a model's printed scores fit, if they are not the dataset's own."""
    name = f"{dataset}-corenlp"
    return name if model in ("rag-tcgcn", "dualgcn") and name in EDITIONS else ""


def on_own_edition(results: Sequence[Result], model: str, datasets: Sequence[str]) -> str:
    """Any `as-published` runs on those files, beside the printed accuracy."""
    scores, lines = where(score_table(results), model=model, protocol=AS_PUBLISHED), []
    for dataset in datasets:
        ours = where(scores, dataset=own_edition(model, dataset)).accuracy
        if len(ours) and (printed := published_scores(model, dataset)):
            lines.append(
                f"Under `as-published`, on DualGCN's edition of {dataset_title(dataset)}, its "
                f"accuracy is {estimate(ours)} over {len(ours)} seeds, against a printed "
                f"{printed.accuracy:.2f}."
            )
    return " ".join(lines)


def waterfall(results: Sequence[Result], model: str, datasets: Sequence[str]) -> Grid:
    """A row per step. The printed accuracy stands with the last."""

    def accuracies(dataset: str, protocol: str) -> list[float]:
        runs = (r for _, r in results if (r.model, r.dataset) == (model, dataset))
        return [run.test_scores(protocol).accuracy for run in runs if protocol in run.protocols]

    def values(row: Row, dataset: str) -> list[float]:
        if row.variant in PROTOCOLS:
            return accuracies(dataset, row.variant)
        last = accuracies(own_edition(model, dataset) or dataset, AS_PUBLISHED)
        return sorted(last)[-1:] if row.variant == BEST else last

    has_edition = any(own_edition(model, dataset) for dataset in datasets)
    rows = [Row(t, model, step) for step, (t, _) in STEPS.items() if has_edition or step != EDITION]
    grid = Grid.of(rows, {name: dataset_title(name) for name in datasets}, "Accuracy (%)", values)
    printed = {(rows[-1], d): s.accuracy for d in datasets if (s := published_scores(model, d))}
    return replace(grid, printed=printed)


def account(grid: Grid) -> str:
    """What each step is worth, on average over the datasets that have a printed score."""
    title, datasets = get_model(grid.rows[0].model).title, [name for _, name in grid.printed]
    levels = [np.mean([grid.mean(row, d) for d in datasets] or np.nan) for row in grid.rows]
    if np.isnan(levels).any():
        return f"**{title}.** Runs or printed scores are missing."
    printed = np.mean(list(grid.printed.values()))
    seeds = span([len(grid.values[grid.rows[-2], dataset]) for dataset in datasets])
    steps = [
        f"{after - before:+.1f} from {STEPS[row.variant][1].format(seeds=seeds)}"
        for row, (before, after) in zip(grid.rows[1:], pairwise(levels), strict=True)
    ]
    left = printed - levels[-1]
    end = f"{left:.1f} points stay unexplained" if left > 0 else "nothing stays unexplained"
    return (
        f"**{title}** starts {points(levels[0] - printed)} its printed accuracy. It gets "
        f"{listed(steps)}; {end}."
    )
