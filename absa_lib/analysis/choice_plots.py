"""What models give, against what they cost."""

from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from absa_lib.analysis.choices import MEASURES, Choices
from absa_lib.analysis.entries import OUR_ENTRIES
from absa_lib.analysis.style import mark_missing, model_colour, model_label, model_weight, panels
from absa_lib.models import LEADING

FAINT = 0.25
"""The opacity of a model that is not named."""


def trade_offs(choices: Choices, merit: str, costs: Sequence[str]) -> Figure:
    """A panel for each cost, with a line through the models that no cheaper one beats.

    One panel has room to name every model. Several name those on the line, and the book's own.
    """
    from adjustText import adjust_text

    alone = len(costs) == 1
    figure, axes = panels(len(costs), height=5 if alone else 3.8, share_y=True)
    axes[0].set_ylabel(MEASURES[merit].axis)
    placed = []
    for panel, cost in zip(axes, costs, strict=True):
        points, best = choices.measures[[cost, merit]].dropna(), choices.unbeaten(merit, cost)
        if points.empty:
            mark_missing(panel)
            continue
        panel.step(best[cost], best[merit], where="post", color="#bbbbbb", lw=1, zorder=1)
        named = points.index if alone else (*best.index, *LEADING, *OUR_ENTRIES)
        colours = [(*model_colour(model), 1 if model in named else FAINT) for model in points.index]
        marks = panel.scatter(points[cost], points[merit], c=colours, lw=0, s=30, zorder=2)
        panel.set(xscale="log", xlabel=MEASURES[cost].axis)
        panel.xaxis.set(
            major_locator=LogLocator(subs=(1, 2, 5)),
            major_formatter=StrMethodFormatter("{x:g}"),
            minor_formatter=NullFormatter(),
        )
        panel.margins(0.1)
        labels = [
            panel.text(x, y, model_label(model), size=8, weight=model_weight(model))
            for model, x, y in points.itertuples()
            if model in named
        ]
        placed.append((panel, labels, marks))
    figure.draw_without_rendering()  # labels are placed in pixels, so the layout must be final
    line = {"arrowstyle": "-", "color": "#999999"}
    for panel, labels, marks in placed:
        adjust_text(
            labels, objects=marks, ax=panel, expand=(1.15, 1.4), iter_lim=200, arrowprops=line
        )
    return figure
