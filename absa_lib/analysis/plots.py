"""Figures of runs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from absa_lib.analysis.published import published_scores
from absa_lib.analysis.readings import Search
from absa_lib.analysis.scores import METRICS, Result, score_table, where
from absa_lib.analysis.style import (
    INK,
    LABEL_COLOURS,
    PAGE_WIDTH,
    mark_missing,
    model_colour,
    panels,
    widen,
)
from absa_lib.data.catalogue import dataset_title
from absa_lib.data.examples import LABELS
from absa_lib.models import get_model
from absa_lib.models.base import DEFAULT
from absa_lib.records.record import Record
from absa_lib.training.protocols import AS_PUBLISHED, HELD_OUT, TEST_PICKED

MARKERS = {HELD_OUT: "o", TEST_PICKED: "^", AS_PUBLISHED: "s"}


def _width(datasets: Sequence[str]) -> float:
    return min(PAGE_WIDTH, 1.2 + 3.0 * len(datasets))


def _held_out(results: Sequence[Result], dataset: str) -> list[Record]:
    return [r for _, r in results if (r.dataset, r.protocol) == (dataset, HELD_OUT)]


def against_published(
    results: Sequence[Result],
    models: Sequence[str],
    datasets: Sequence[str],
    variant: str = DEFAULT,
    metric: str = "accuracy",
) -> Figure:
    """A mark per seed and protocol, and a bar at the printed score."""
    scores = score_table(results)
    protocols = [protocol for protocol in MARKERS if protocol in set(scores.protocol)]
    figure, axes = panels(len(datasets), 3.6 if len(models) > 1 else 3.0, _width(datasets))
    for panel, dataset in zip(axes, datasets, strict=True):
        panel.set_title(dataset_title(dataset))
        if dataset not in set(scores.dataset):
            mark_missing(panel)
            continue
        for place, model in enumerate(models):
            for shift, protocol in enumerate(protocols):
                runs = where(scores, model=model, dataset=dataset, protocol=protocol)
                x = place + 0.27 * (shift - (len(protocols) - 1) / 2)
                colour = model_colour(model)
                sns.scatterplot(
                    x=[x] * len(runs),
                    y=runs[metric].to_numpy(),
                    marker=MARKERS[protocol],
                    facecolor=colour if protocol == HELD_OUT else "none",
                    edgecolor=colour,
                    linewidth=0.9,
                    ax=panel,
                )
            if printed := published_scores(model, dataset, variant):
                panel.hlines(getattr(printed, metric), place - 0.42, place + 0.42, INK, lw=2)
        titles = [get_model(model).title for model in models]
        panel.set_xticks(range(len(models)), titles, rotation=90 if len(models) > 1 else 0)
        panel.set_xlim(-0.55, len(models) - 0.45)
        panel.set_ylim(widen(*panel.get_ylim()))
        panel.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        panel.xaxis.grid(False)
    axes[0].set_ylabel(f"{METRICS[metric]} on the test set (%)")
    key = [Line2D([], [], color=INK, lw=2, label="published")] + [
        Line2D(
            [], [], color=INK, ls="", marker=MARKERS[p], label=p, mfc=INK if p == HELD_OUT else "w"
        )
        for p in protocols
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    return figure


def learning_curves(results: Sequence[Result], datasets: Sequence[str]) -> Figure:
    """The validation score of each `held-out` run by epoch, with a dot at the chosen one."""
    figure, axes = panels(len(datasets), 2.6, _width(datasets), share_y=True)
    for panel, dataset in zip(axes, datasets, strict=True):
        panel.set(title=dataset_title(dataset), xlabel="Epoch")
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        for record in (records := _held_out(results, dataset)):
            merit = np.mean([record.curve[f"validation_{metric}"] for metric in METRICS], axis=0)
            colour = model_colour(record.model)
            sns.lineplot(x=range(1, len(merit) + 1), y=merit, color=colour, alpha=0.6, ax=panel)
            panel.plot(record.epoch, merit[record.epoch - 1], "o", color=colour, mec=INK, zorder=3)
        if not records:
            mark_missing(panel)
    axes[0].set_ylabel("Validation score (%)")
    return figure


def confusions(results: Sequence[Result], datasets: Sequence[str]) -> Figure:
    """Where each true label's test examples go, in percent, over the `held-out` runs."""
    figure, axes = panels(len(datasets), 2.3, min(PAGE_WIDTH, 2.6 * len(datasets)))
    names = [label[:3] for label in LABELS]
    for panel, dataset in zip(axes, datasets, strict=True):
        if records := _held_out(results, dataset):
            counts = np.sum([record.confusion["test"] for record in records], axis=0)
            shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(min=1)
            sns.heatmap(
                pd.DataFrame(shares, names, names),
                vmin=0,
                vmax=100,
                cmap=sns.light_palette(model_colour(records[0].model), as_cmap=True),
                annot=True,
                fmt=".0f",
                cbar=False,
                square=True,
                ax=panel,
            )
        else:
            mark_missing(panel)
        panel.set(title=dataset_title(dataset), xlabel="Predicted")
    axes[0].set_ylabel("True")
    return figure


def reading_gains(search: Search, model: str) -> Figure:
    """Each pair of runs as a mark, with the mean gain and its 95% interval."""
    figure, (panel,) = panels(height=1.0 + 0.32 * len(search.readings))
    places = {name: place for place, name in enumerate(search.readings)}
    gains = search.gains.melt(var_name="reading", ignore_index=False).dropna().reset_index()
    if len(gains):
        sns.scatterplot(
            x=gains.value.to_numpy(),
            y=gains.reading.map(places).to_numpy() + 0.22,
            style=gains.dataset.str.title().to_numpy(),
            color=model_colour(model),
            ax=panel,
        )
        sns.move_legend(panel, "upper left", bbox_to_anchor=(1, 1), frameon=False)
    else:
        mark_missing(panel)
    for name, place in places.items():
        if gain := search.gain(name):
            panel.errorbar(gain.mean, place, xerr=gain.mean - gain.low, fmt="D", color=INK, ms=4)
    panel.axvline(0, color=INK, lw=0.8)
    panel.set_yticks(range(len(places)), [reading.text for reading in search.readings.values()])
    panel.set(xlabel="Gain in validation score (points)", ylim=(len(places) - 0.4, -0.6))
    return figure


def class_balance(statistics: pd.DataFrame) -> Figure:
    """The share of each label in the training and test sets."""
    figure, axes = panels(2, share_y=True)
    if statistics.empty:
        for panel in axes:
            mark_missing(panel)
        return figure
    for panel, split in zip(axes, ("train", "test"), strict=True):
        counts = statistics[statistics.split == split].set_index("dataset")[list(LABELS)]
        shares = (100 * counts.div(counts.sum(axis=1), axis=0)).rename(index=dataset_title)
        sns.barplot(
            shares.melt(var_name="label", ignore_index=False).reset_index(),
            x="dataset",
            y="value",
            hue="label",
            palette=LABEL_COLOURS,
            legend=split == "test",
            ax=panel,
        )
        panel.set(title=split.title(), xlabel="", ylabel="Examples (%)")
    sns.move_legend(axes[1], "upper left", bbox_to_anchor=(1, 1), title=None, frameon=False)
    return figure
