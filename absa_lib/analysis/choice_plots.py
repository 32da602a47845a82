"""What models give, against what they cost."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from absa_lib.analysis.choices import MEASURES, Choices
from absa_lib.analysis.entries import OUR_ENTRIES
from absa_lib.analysis.style import mark_missing, model_colour, model_label, model_weight, panels
from absa_lib.models import LEADING

FAINT = 0.25
"""The opacity of a model that is not named."""


def trade_off(choices: Choices, merit: str, cost: str, name_all: bool = False) -> Figure:
    """A line runs through the models that no cheaper one beats. They and the book's are named."""
    from adjustText import adjust_text

    figure, (panel,) = panels(height=5)
    panel.set(xlabel=MEASURES[cost].axis, ylabel=MEASURES[merit].axis)
    points, best = choices.measures[[cost, merit]].dropna(), choices.unbeaten(merit, cost)
    if points.empty:
        mark_missing(panel)
        return figure
    panel.step(best[cost], best[merit], where="post", color="#bbbbbb", lw=1, zorder=1)
    named = points[name_all | points.index.isin([*best.index, *LEADING, *OUR_ENTRIES])]
    for some, alpha in ((points, FAINT), (named, 1)):
        colours = list(map(model_colour, some.index))
        marks = panel.scatter(some[cost], some[merit], c=colours, alpha=alpha, lw=0, s=30, zorder=2)
    panel.set_xscale("log")
    panel.xaxis.set(
        major_locator=LogLocator(subs=(1, 2, 5)),
        major_formatter=StrMethodFormatter("{x:,g}"),
        minor_formatter=NullFormatter(),
    )
    panel.margins(0.1, 0.06)
    labels = []
    for model, x, y in named.itertuples():
        # No model lies above and to the left of the line, so there is room there.
        ha, va = ("right", "bottom") if model in best.index else ("left", "top")
        weight = model_weight(model)
        labels.append(panel.text(x, y, model_label(model), size=8, weight=weight, ha=ha, va=va))
    figure.draw_without_rendering()  # labels are placed in pixels, so the layout must be final
    adjust_text(
        labels,
        objects=marks,
        ax=panel,
        expand=(1.2, 1.5),
        force_static=(0.5, 0.8),
        iter_lim=200,
        arrowprops={"arrowstyle": "-", "color": "#999999"},
    )
    return figure
