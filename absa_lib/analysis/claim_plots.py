"""Figures of the verdicts, the case studies and what a test set can detect."""

from collections.abc import Sequence
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from absa_lib.analysis.cases import Case, entry_title
from absa_lib.analysis.claims import Verdicts
from absa_lib.analysis.grid_plots import SEED
from absa_lib.analysis.power import Power, printed_margin
from absa_lib.analysis.significance import Evidence
from absa_lib.analysis.style import INK, PAGE_WIDTH, mark_missing, model_colour, panels
from absa_lib.data.catalogue import dataset_title
from absa_lib.models import PAPERS, get_model
from absa_lib.text.tokens import tokenise

WIDEST = 12
"""Points to either side of zero. A wider interval runs off the figure."""


def forest(verdicts: Verdicts) -> Figure:
    """Each claim's effect and corrected interval, beside the effect that was claimed."""
    figure, (panel,) = panels(height=1.2 + 0.36 * len(verdicts))
    for place, verdict in enumerate(verdicts):
        if verdict.effect and verdict.interval:
            seeds, (mean, low, _) = verdict.effect.by_seed, verdict.interval
            colour = model_colour(verdict.claim.paper)
            panel.plot(seeds, [place + 0.24] * len(seeds), "o", color=colour, ms=3.5, alpha=0.7)
            panel.errorbar(mean, place, xerr=mean - low, fmt="D", color=INK, ms=3.5, lw=1)
        if verdict.claim.claimed is not None:
            panel.plot(verdict.claim.claimed, place, "|", color="#c0392b", ms=11, mew=2)
        panel.text(1.01, place, verdict.word, va="center", transform=panel.get_yaxis_transform())
    panel.axvline(0, color=INK, lw=0.8)
    panel.set_yticks(range(len(verdicts)), [fill(v.claim.claim, 36) for v in verdicts])
    panel.set(xlim=np.clip(panel.get_xlim(), -WIDEST, WIDEST), ylim=(len(verdicts) - 0.4, -0.6))
    panel.set_xlabel("Effect on held-out accuracy (points)")
    if not verdicts:
        mark_missing(panel)
    key = [
        SEED,
        Line2D([], [], color=INK, marker="D", ms=3.5, lw=1, label="mean and corrected interval"),
        Line2D([], [], color="#c0392b", ls="", marker="|", ms=11, mew=2, label="claimed"),
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=3, frameon=False)
    return figure


def attention(evidence: Evidence, cases: Sequence[Case]) -> Figure:
    """A band for each model, with a stripe for each seed. A stripe's greatest weight is darkest."""
    entries = list(cases[0].printed)
    size = (PAGE_WIDTH, len(cases) * (0.6 + 0.27 * len(entries)))
    figure, axes = plt.subplots(len(cases), figsize=size, layout="constrained", squeeze=False)
    plt.close(figure)
    for panel, case in zip(axes[:, 0], cases, strict=True):
        words, start, stop = tokenise(case.example)
        edges = np.cumsum([0, *(len(word) + 3 for word in words)])
        for place, entry in enumerate(entries):
            runs = evidence.runs(entry, case.dataset).values()
            if not runs:
                panel.text(edges[-1] / 2, place, "missing", ha="center", va="center")
                continue
            weights = np.array([run.case_attention[case.number] for run in runs])
            colour = model_colour(entry)
            panel.pcolormesh(
                edges,
                np.linspace(place - 0.42, place + 0.42, len(weights) + 1),
                weights / weights.max(axis=1, keepdims=True),
                cmap=sns.blend_palette(["w", colour], as_cmap=True),
                vmin=0,
            )
        panel.set_xticks((edges[:-1] + edges[1:]) / 2, words, size=8.5)
        for tick in panel.get_xticklabels()[start:stop]:
            tick.set_fontweight("bold")
        panel.set_yticks(range(len(entries)), map(entry_title, entries))
        panel.set(xlim=(0, edges[-1]), ylim=(len(entries) - 0.5, -0.5))
        panel.grid(False)
    return figure


def detectable(power: Power, most_seeds: int = 20) -> Figure:
    """The smallest significant difference by the number of seeds, over the papers' leads."""
    width = min(PAGE_WIDTH, 1.2 + 3.0 * len(power.datasets))
    figure, axes = panels(len(power.datasets), 3.0, width, share_y=True)
    seeds = range(3, most_seeds + 1)
    for panel, dataset in zip(axes, power.datasets, strict=True):
        panel.set(title=dataset_title(dataset), xlabel="Seeds")
        if dataset not in power.noise:
            mark_missing(panel)
            continue
        panel.plot(seeds, [power.noise[dataset].smallest(n) for n in seeds], color=INK)
        panel.set_xticks([3, 10, most_seeds])
        for paper in PAPERS:
            if (lead := printed_margin(paper, dataset)) is not None:
                panel.axhline(lead, color=model_colour(paper), lw=1.5)
    axes[0].set_ylabel("Points of accuracy")
    key = [Line2D([], [], color=INK, label="smallest significant difference")] + [
        Line2D([], [], color=model_colour(p), label=f"{get_model(p).title}'s lead") for p in PAPERS
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=min(3, len(axes)), frameon=False)
    return figure
