"""The look that all figures share."""

import zlib

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from absa_lib.analysis.entries import model_and_variant, model_of, title_of
from absa_lib.models import LEADING, PAPERS
from absa_lib.models.base import Fidelity

PAGE_WIDTH = 8.0
"""Inches."""
INK = "#333333"
LABEL_COLOURS = ["#b2564d", "#b5b5b5", "#4d7fb2"]
LEAST_SPAN = 4
"""Of an axis of scores, in points, so that noise does not look large."""


def use_style() -> None:
    sns.set_theme(
        context="paper",
        style="whitegrid",
        palette="colorblind",
        font_scale=1.1,
        # A reader's words are drawn as typed, dollar signs too.
        rc={"figure.dpi": 130, "grid.color": "#e8e8e8", "text.parse_math": False},
    )


def model_colour(entry: str) -> tuple[float, float, float]:
    """A model keeps its colour through the book, in all its variants."""
    model = model_and_variant(entry)[0]
    if model in LEADING:
        return sns.color_palette("colorblind")[LEADING.index(model)]
    # There are too many for a palette, so figures name them too. These are duller than the three.
    return sns.husl_palette(1, h=zlib.crc32(model.encode()) / 2**32, s=0.55, l=0.52)[0]


def model_label(entry: str) -> str:
    """An approximation carries a star."""
    return title_of(entry) + "*" * (model_of(entry).fidelity == Fidelity.APPROXIMATION)


def model_weight(model: str) -> str:
    """Of its label's type."""
    return "bold" if model in PAPERS else "normal"


def widen(low: float, high: float) -> tuple[float, float]:
    """The limits of an axis of scores, at least `LEAST_SPAN` apart."""
    more = max(0, LEAST_SPAN - (high - low)) / 2
    return low - more, high + more


def panels(
    columns: int = 1, height: float = 2.8, width: float = PAGE_WIDTH, share_y: bool = False
) -> tuple[Figure, list[Axes]]:
    """A row of axes. The figure is closed, so a notebook shows it once, as a cell's value."""
    figure, axes = plt.subplots(
        1, columns, figsize=(width, height), layout="constrained", squeeze=False, sharey=share_y
    )
    plt.close(figure)
    return figure, list(axes[0])


def mark_missing(axes: Axes) -> None:
    axes.text(0.5, 0.5, "missing", ha="center", va="center", transform=axes.transAxes)
    axes.grid(False)
    axes.tick_params(labelbottom=False, labelleft=False)
