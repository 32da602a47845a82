"""Figures of a sentence: its tree, its matrices, and the attention that it gets."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from absa_lib.analysis.style import INK, PAGE_WIDTH, model_colour, panels
from absa_lib.batching.item import Item
from absa_lib.data.corpus import ROOT
from absa_lib.graphs.tree import Matrix
from absa_lib.models import get_model

MOST_ANNOTATED = 14
"""Tokens. The cells of a longer sentence are too small for their numbers."""


def parse_tree(item: Item) -> Figure:
    """An arc from each head to its dependent, over the words and their tags."""
    sentence = item.sentence
    arcs = [(word, head) for word, head in enumerate(sentence.heads) if head != ROOT]
    heights = {word: abs(word - head) ** 0.7 for word, head in arcs}
    figure, (panel,) = panels(height=2.6, width=max(PAGE_WIDTH, 0.6 * len(item)))
    turn = np.linspace(0, np.pi, 50)
    for word, head in arcs:
        start = head + 0.1 * np.sign(word - head)
        middle = (start + word) / 2
        panel.plot(middle + (word - middle) * np.cos(turn), heights[word] * np.sin(turn), INK, lw=1)
        panel.plot(word, 0.05, "v", color=INK, ms=4)
        label = {"ha": "center", "va": "center", "size": 8, "bbox": {"fc": "w", "lw": 0, "pad": 1}}
        panel.text(middle, heights[word], sentence.relations[word], label)
    names = [f"{word}\n{tag}" for word, tag in zip(sentence.words, sentence.tags, strict=True)]
    panel.set_xticks(range(len(item)), names)
    panel.set(
        yticks=[], xlim=(-0.5, len(item) - 0.5), ylim=(-0.05, max([1, *heights.values()]) * 1.1)
    )
    panel.grid(False)
    sns.despine(ax=panel, left=True, bottom=True)
    _embolden_aspect(panel.xaxis, item)
    return figure


def matrices(item: Item, named: Mapping[str, Matrix]) -> Figure:
    """Heat maps side by side. Zero is white, and negative weights are red."""
    figure, axes = panels(len(named), height=4.3, width=min(PAGE_WIDTH + 0.6, 4.8 * len(named)))
    words = list(item.sentence.words)
    for panel, (title, matrix) in zip(axes, named.items(), strict=True):
        limit = float(np.abs(matrix).max()) or 1.0
        numbers = np.vectorize(_short)(matrix) if len(item) <= MOST_ANNOTATED else False
        sns.heatmap(
            matrix,
            vmin=-limit,
            vmax=limit,
            cmap="RdBu",
            annot=numbers,
            fmt="",
            annot_kws={"size": 6.5},
            cbar=numbers is False,
            square=True,
            linewidths=0.5,
            xticklabels=words,
            yticklabels=words,
            ax=panel,
        )
        panel.set_title(title)
        panel.tick_params("x", rotation=90)
        panel.tick_params("y", rotation=0)
        _embolden_aspect(panel.xaxis, item)
        _embolden_aspect(panel.yaxis, item)
    return figure


def attention(item: Item, weights: Mapping[str, Sequence[float]]) -> Figure:
    """A row of words for each model, shaded by its attention in percent."""
    figure, (panel,) = panels(
        height=0.6 + 0.4 * len(weights), width=max(PAGE_WIDTH, 0.6 * len(item))
    )
    table = 100 * pd.DataFrame(weights, item.sentence.words).T
    for model in weights:
        sns.heatmap(
            table,
            mask=np.broadcast_to((table.index != model)[:, None], table.shape),
            vmin=0,
            vmax=table.loc[model].max(),
            cmap=sns.light_palette(model_colour(model), as_cmap=True),
            annot=True,
            fmt=".0f",
            cbar=False,
            linewidths=1,
            xticklabels=True,
            yticklabels=[get_model(name).title for name in weights],
            ax=panel,
        )
    panel.tick_params(rotation=0)
    _embolden_aspect(panel.xaxis, item)
    return figure


def opinion_reach(reach: pd.DataFrame) -> Figure:
    figure, (panel,) = panels(width=5.5)
    sns.lineplot(
        reach,
        x="steps",
        y="percent",
        style="path",
        color=INK,
        markers=True,
        errorbar=("pi", 100),
        ax=panel,
    )
    panel.set(xlabel="Steps from the aspect", ylabel="Adjective within reach (%)", ylim=(0, 102))
    panel.legend(frameon=False)
    return figure


def _short(value: float) -> str:
    """Two significant places and no leading zero, to fit a small cell."""
    text = (
        f"{value:.1f}".removesuffix(".0")
        if abs(value) >= 0.995
        else f"{value:.2f}".replace("0.", ".")
    )
    return text if value else ""


def _embolden_aspect(axis: Axis, item: Item) -> None:
    for label in axis.get_ticklabels()[item.start : item.stop]:
        label.set_fontweight("bold")
