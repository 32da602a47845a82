"""Figures of a `Grid`. Each shows every seed."""

from collections.abc import Sequence

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from absa_lib.analysis.entries import title_of
from absa_lib.analysis.grid import Grid
from absa_lib.analysis.intervals import t_interval
from absa_lib.analysis.style import (
    INK,
    mark_missing,
    model_colour,
    model_label,
    panels,
    widen,
)

SEED = Line2D([], [], color="#999999", ls="", marker="o", ms=4, label="a seed")
MEAN = Line2D([], [], color=INK, marker="D", ms=3.5, lw=1, label="mean and 95% interval")
PRINTED = Line2D([], [], color=INK, ls="", marker="|", ms=10, mew=2, label="published")


def _frame(grid: Grid, height: float, *key: Line2D) -> tuple[Figure, dict[str, Axes]]:
    """A panel per column. Those that have something to draw are returned."""
    figure, axes = panels(max(len(grid.columns), 1), height, share_y=True)
    filled = {}
    for panel, (column, title) in zip(axes, grid.columns.items() or [("", "")], strict=True):
        panel.set_title(title)
        if any(grid.values.get((row, column)) for row in grid.rows):
            filled[column] = panel
        else:
            mark_missing(panel)
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    axes[0].tick_params(labelleft=bool(filled))
    return figure, filled


def _row_names(grid: Grid, figure: Figure, *more: str) -> None:
    titles = [
        model_label(row.model) if row.title == title_of(row.model) else row.title
        for row in grid.rows
    ]
    figure.axes[0].set_yticks(range(len(titles) + len(more)), [*titles, *more])
    figure.axes[0].set_ylim(len(titles) + len(more) - 0.4, -0.6)


def _half_width(values: Sequence[float]) -> float:
    mean, low, _ = t_interval(values) if len(values) > 1 else (0, 0, 0)
    return mean - low


def _seeds_by_row(grid: Grid, column: str, panel: Axes) -> None:
    """The axis fits the seeds, so a wide interval runs off it."""
    for place, row in enumerate(grid.rows):
        values = grid.values[row, column]
        colour = model_colour(row.model)
        panel.plot(values, [place + 0.2] * len(values), "o", color=colour, ms=3.5, alpha=0.7)
        if (row, column) in grid.printed:
            panel.plot(grid.printed[row, column], place, "|", color=INK, ms=10, mew=2)
        if not values:
            panel.text(0.03, place, "missing", va="center", transform=panel.get_yaxis_transform())
    panel.set_xlim(widen(*panel.get_xlim()))
    for place, row in enumerate(grid.rows):
        mean, half = grid.mean(row, column), _half_width(grid.values[row, column])
        panel.errorbar(mean, place - 0.1, xerr=half, fmt="D", color=INK, ms=3, lw=0.9)
    panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    panel.set_xlabel(grid.what)


def strips(grid: Grid) -> Figure:
    """A line for each row, in a panel for each column."""
    height = 1.4 + len(grid.rows) * (0.2 if len(grid.rows) > 10 else 0.32)
    figure, axes = _frame(grid, height, SEED, MEAN, *[PRINTED] * bool(grid.printed))
    for column, panel in axes.items():
        _seeds_by_row(grid, column, panel)
    _row_names(grid, figure)
    return figure


def trend(grid: Grid, across: str) -> Figure:
    """The rows as steps 1, 2, 3 and so on, with a line through their means."""
    figure, axes = _frame(grid, 3.4, SEED, MEAN)
    steps = np.arange(1, len(grid.rows) + 1)
    for column, panel in axes.items():
        for step, row in zip(steps, grid.rows, strict=True):
            values, colour = grid.values[row, column], model_colour(row.model)
            panel.plot([step + 0.22] * len(values), values, "o", color=colour, ms=3.5, alpha=0.7)
    figure.axes[0].set(ylim=figure.axes[0].get_ylim(), ylabel=grid.what)  # to fit the seeds alone
    for column, panel in axes.items():
        means = [grid.mean(row, column) for row in grid.rows]
        halves = [_half_width(grid.values[row, column]) for row in grid.rows]
        panel.errorbar(steps, means, halves, fmt="D-", color=INK, ms=3, lw=0.9)
        panel.set(xticks=steps, xlim=(0.5, len(steps) + 0.5), xlabel=across)
    figure.suptitle(title_of(grid.rows[0].model))
    return figure


def waterfall(grid: Grid) -> Figure:
    """A bar from each row's mean to the next's, and a last one to the printed score."""
    figure, axes = _frame(grid, 1.8 + 0.36 * len(grid.rows), SEED, MEAN, PRINTED)
    colour, last = model_colour(grid.rows[0].model), len(grid.rows)
    for column, panel in axes.items():
        printed = grid.printed.get((grid.rows[-1], column), np.nan)
        levels = np.array([*(grid.mean(row, column) for row in grid.rows), printed])
        steps, light = np.diff(levels), sns.light_palette(colour)[1]
        shades = [light] * (last - 1) + ["#d5d5d5"]
        panel.use_sticky_edges = False
        panel.barh(range(1, last + 1), steps, 0.75, levels[:-1], color=shades, lw=0)
        panel.plot(printed, last, "|", color=INK, ms=14, mew=2)
        _seeds_by_row(Grid(grid.rows, grid.columns, grid.values, grid.what), column, panel)
        for place, step in enumerate(steps, 1):
            text = "" if np.isnan(step) else f"{step:+.1f}"
            panel.text(1.02, place, text, va="center", transform=panel.get_yaxis_transform())
        panel.yaxis.grid(False)
    _row_names(grid, figure, "Left to the printed figure")
    figure.suptitle(title_of(grid.rows[0].model))
    return figure
