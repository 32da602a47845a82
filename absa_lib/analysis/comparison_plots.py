"""Figures of many models side by side."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from absa_lib.analysis.comparison import PUBLISHED, SCORES, accuracies, estimates
from absa_lib.analysis.findings import listed
from absa_lib.analysis.plots import MARKERS
from absa_lib.analysis.scores import Result, score_table, where
from absa_lib.analysis.style import (
    INK,
    mark_missing,
    model_colour,
    model_label,
    model_weight,
    panels,
)
from absa_lib.analysis.tables import MISSING
from absa_lib.data.catalogue import dataset_title
from absa_lib.models import PAPERS
from absa_lib.training.protocols import HELD_OUT, TEST_PICKED


def dot_plot(results: Sequence[Result], models: Sequence[str], dataset: str) -> Figure:
    """A row per model, best first: a mark per seed and protocol, and a bar at the printed score."""
    table, scores = estimates(results, models, [dataset]), score_table(results)
    order = accuracies(table, HELD_OUT)[dataset].sort_values(ascending=False).index
    figure, (panel,) = panels(height=1.3 + 0.2 * len(models), width=7)
    for row, model in enumerate(order):
        colour = model_colour(model)
        for protocol, face, shift in ((HELD_OUT, colour, 0.12), (TEST_PICKED, "none", -0.16)):
            x = where(scores, model=model, dataset=dataset, protocol=protocol).accuracy
            if drawn := len(x) and model != "majority":  # it would crowd the others into a corner
                panel.plot(
                    x, [row + shift] * len(x), MARKERS[protocol], mfc=face, mec=colour, ms=4.5
                )
        if not drawn:
            text = f"{x.mean():.1f}, not drawn" if len(x) else MISSING
            panel.text(0.01, row, text, va="center", transform=panel.get_yaxis_transform())
    printed = accuracies(table, PUBLISHED)[dataset][order]
    panel.plot(printed.to_numpy(), range(len(order)), "|", color=INK, ms=10, mew=2)
    panel.set_yticks(range(len(order)), map(model_label, order))
    for tick, model in zip(panel.get_yticklabels(), order, strict=True):
        tick.set_fontweight(model_weight(model))
    panel.set(ylim=(len(order) - 0.4, -0.6), xlabel="Accuracy on the test set (%)")
    panel.set_title(dataset_title(dataset))
    key = [
        Line2D([], [], color=INK, ls="", marker=MARKERS[HELD_OUT], label=HELD_OUT),
        Line2D([], [], color=INK, ls="", marker=MARKERS[TEST_PICKED], mfc="w", label=TEST_PICKED),
        Line2D([], [], color=INK, ls="", marker="|", ms=10, mew=2, label=PUBLISHED),
    ]
    key = key if printed.notna().any() else key[:2]
    figure.legend(handles=key, loc="outside lower center", ncols=3, frameon=False)
    return figure


def ranks(table: pd.DataFrame) -> Figure:
    """Each model's rank under each score, on the datasets for which every model has one printed."""
    shared = accuracies(table, PUBLISHED).dropna(how="all").dropna(axis=1).columns
    means = {score: accuracies(table, score)[shared].mean(axis=1, skipna=False) for score in SCORES}
    places = pd.DataFrame(means).dropna().rank(ascending=False, method="first")
    figure, (panel,) = panels(height=1.2 + 0.2 * len(places), width=7)
    if places.empty:
        mark_missing(panel)
        return figure
    for model in places.index:
        place, weight = places.loc[model].tolist(), model_weight(model)
        width = 2.5 if model in PAPERS else 1
        panel.plot(place, "o-", color=model_colour(model), lw=width, ms=4)
        panel.text(-0.06, place[0], model_label(model), ha="right", va="center", weight=weight)
        panel.text(2.06, place[-1], model_label(model), va="center", weight=weight)
    panel.set_xticks(range(len(SCORES)), SCORES)
    panel.set_yticks([1, *range(5, len(places) + 1, 5)])
    panel.set(xlim=(-0.75, 2.75), ylim=(len(places) + 0.8, 0.2), ylabel="Rank")
    panel.set_title(f"By mean accuracy on {listed(map(dataset_title, shared))}")
    panel.grid(False)
    return figure
