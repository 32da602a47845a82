"""The look that all figures share."""

import matplotlib.pyplot as plt
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from absa_lib.models import MODELS

PAGE_WIDTH = 8.0
"""Inches."""
INK = "#333333"


def use_style() -> None:
    sns.set_theme(
        context="paper",
        style="whitegrid",
        palette="colorblind",
        font_scale=1.1,
        # A reader's words are drawn as typed, dollar signs too.
        rc={"figure.dpi": 130, "grid.color": "#e8e8e8", "text.parse_math": False},
    )


def model_colour(model: str) -> tuple[float, float, float]:
    """A model keeps its colour through the book."""
    return sns.color_palette("colorblind", len(MODELS))[list(MODELS).index(model)]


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
