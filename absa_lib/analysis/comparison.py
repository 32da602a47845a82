"""Many models side by side: the papers' main tables rebuilt, and what stands out in them."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from absa_lib.analysis.answers import Answers
from absa_lib.analysis.findings import counted, listed
from absa_lib.analysis.intervals import t_interval
from absa_lib.analysis.published import MAIN_TABLES, main_table, published_scores
from absa_lib.analysis.scores import METRICS, Result, score_table
from absa_lib.analysis.significance import BETTER, WORSE, Evidence, against
from absa_lib.analysis.tables import MISSING, NONE, model_columns, span
from absa_lib.data.catalogue import dataset_title
from absa_lib.models import PAPERS, get_model
from absa_lib.models.base import DEFAULT
from absa_lib.training.protocols import HELD_OUT, TEST_PICKED

PUBLISHED = "published"
SCORES = (PUBLISHED, TEST_PICKED, HELD_OUT)
SHORTFALL = 3.0
"""Points of `test-picked` accuracy under the printed one that call for a search for our bug."""


def estimates(
    results: Sequence[Result],
    models: Sequence[str],
    datasets: Sequence[str],
    paper: str | None = None,
) -> pd.DataFrame:
    """A row per model, score, dataset and metric, from results of one variant of each model.

    A value that is missing, and the interval of a single run, are empty.
    """
    runs = dict(iter(score_table(results).groupby(["model", "protocol", "dataset"])))
    rows = []
    for model, score, dataset, metric in product(models, SCORES, datasets, METRICS):
        seeds, mean, low, high = 0, np.nan, np.nan, np.nan
        if score == PUBLISHED:
            mean = getattr(published_scores(model, dataset, paper=paper), metric, np.nan)
        elif (found := runs.get((model, score, dataset))) is not None:
            seeds, (mean, low, high) = len(found), t_interval(found[metric])
        fidelity = str(get_model(model).fidelity)
        rows.append((model, fidelity, score, dataset, metric, seeds, mean, low, high))
    columns = ["model", "fidelity", "score", "dataset", "metric", "seeds", "mean", "low", "high"]
    return pd.DataFrame(rows, columns=columns).replace([-np.inf, np.inf], np.nan)


def laid_out(table: pd.DataFrame, metric: str) -> pd.DataFrame:
    """`estimates` of one metric, with a column per dataset, as the papers have them."""
    rows, table = [], table[table.metric == metric]
    for model, of_model in table.groupby("model", sort=False):
        names = model_columns(str(model))
        for score, cells in of_model.groupby("score", sort=False):
            if score == PUBLISHED and cells["mean"].isna().all():
                continue
            seeds = "" if score == PUBLISHED else span(cells.seeds)
            texts = map(_cell, cells.score, cells["mean"], cells.low)
            rows.append([*names, score, seeds, *texts])
            names = ["", ""]
    datasets = map(dataset_title, table.dataset.unique())
    return pd.DataFrame(rows, columns=["Model", "Fidelity", "Score", "Seeds", *datasets])


def held_out(table: pd.DataFrame) -> pd.DataFrame:
    """The `held-out` rows of `estimates`, with both metrics side by side."""
    rows, table = [], table[table.score == HELD_OUT]
    for (model, dataset), cells in table.groupby(["model", "dataset"], sort=False):
        texts = map(_cell, cells.score, cells["mean"], cells.low)
        rows.append([*model_columns(model), dataset_title(dataset), span(cells.seeds), *texts])
    return pd.DataFrame(rows, columns=["Model", "Fidelity", "Dataset", "Seeds", *METRICS.values()])


def _cell(score: str, mean: float, low: float) -> str:
    if score == PUBLISHED:
        return NONE if np.isnan(mean) else f"{mean:.2f}"
    if np.isnan(mean):
        return MISSING
    return f"{mean:.1f}" if np.isnan(low) else f"{mean:.1f} ± {mean - low:.1f}"


def rebuilt(
    results: Sequence[Result], paper: str, models: Sequence[str], datasets: Sequence[str]
) -> pd.DataFrame:
    """The `estimates` of a paper's main table, for those of these models and datasets in it."""
    rows, columns = main_table(paper)
    return estimates(
        results, [m for m in rows if m in models], [d for d in columns if d in datasets], paper
    )


def exports(table: pd.DataFrame, paper: str) -> dict[str, str]:
    """A rebuilt table as CSV and as LaTeX, by file name. The LaTeX needs `booktabs`."""
    stem = f"{paper}-table-{MAIN_TABLES[paper]}"
    csv = table.to_csv(index=False, float_format="%.2f", lineterminator="\n")
    latex = (
        f"% {title}, in percent, with 95% intervals over seeds\n"
        + laid_out(table, metric).to_latex(index=False, escape=True)
        for metric, title in METRICS.items()
    )
    text = "\n".join(latex).replace("±", r"$\pm$").replace(NONE, "--")
    return {f"{stem}.csv": csv, f"{stem}.tex": text}


def accuracies(table: pd.DataFrame, score: str) -> pd.DataFrame:
    """Mean accuracy from `estimates`, with a row per model and a column per dataset."""
    chosen = table[(table.metric == "accuracy") & (table.score == score)]
    wide = chosen.pivot(index="model", columns="dataset", values="mean")
    return wide.loc[table.model.unique(), table.dataset.unique()]


def far_short(table: pd.DataFrame) -> list[str]:
    """The models that are over `SHORTFALL` under their printed accuracy on most datasets."""
    printed = accuracies(table, PUBLISHED)
    short = (printed - accuracies(table, TEST_PICKED) > SHORTFALL).sum(axis=1)
    return list(printed.index[short > printed.count(axis=1) / 2])


def shortfall(results: Sequence[Result], model: str, datasets: Sequence[str]) -> str:
    """What we found about a model that is `far_short`; of any other, nothing."""
    plain = [result for result in results if result.variant == DEFAULT]
    if not far_short(estimates(plain, [model], datasets)):
        return ""
    return (
        f"**Its `test-picked` accuracy is over {SHORTFALL:.0f} points under the printed one on "
        f"most datasets.** {get_model(model).investigation or 'The cause is yet to be looked for.'}"
    )


def leaders(
    results: Sequence[Result],
    models: Sequence[str],
    answers: Mapping[str, Answers | None],
    reference: str = "asgcn",
) -> str:
    """Who leads in mean `held-out` accuracy, where the papers' models stand, and what is clear."""
    evidence = Evidence.of_models(results, answers)
    means = evidence.mean_accuracy(models).dropna().sort_values(ascending=False)
    if means.empty:
        return "The runs for a ranking are missing."
    best = (f"{get_model(model).title} at {means[model]:.1f}" for model in means.index[:3])
    sentences = [
        f"By mean `held-out` accuracy over {listed(map(dataset_title, answers))}, the best of "
        f"{len(means)} models are {listed(best)}.",
        *(
            f"{get_model(model).title} is number {place}, at {means[model]:.1f}."
            for place, model in enumerate(means.index, 1)
            if model in PAPERS and place > 3
        ),
    ]
    verdicts = [word for word in against(results, models, reference, answers).Verdict if word]
    if verdicts:
        clear = (counted(verdicts.count(word), f"clearly {word}") for word in (BETTER, WORSE))
        title = get_model(reference).title
        sentences.append(f"Of the {len(verdicts)} tested against {title}, {listed(clear)}.")
    seeds = [len(evidence.runs(model, dataset)) for model in means.index for dataset in answers]
    sentences.append(f"Seeds for each model and dataset: {span(seeds)}.")
    if len(means) < len(models):
        sentences.append(f"Runs are missing for {len(models) - len(means)} more.")
    return " ".join(sentences)


def rank_agreement(table: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of the printed accuracies with ours, and our mean gap to them."""
    printed = accuracies(table, PUBLISHED)
    rows = []
    for score in (TEST_PICKED, HELD_OUT):
        ours = accuracies(table, score)
        rho = [printed[d].corr(ours[d], "spearman", min_periods=3) for d in printed]
        for name, values, form in (
            ("Rank correlation", rho, "{:.2f}"),
            ("Mean gap in points", (ours - printed).mean(), "{:+.1f}"),
        ):
            cells = [MISSING if np.isnan(value) else form.format(value) for value in values]
            rows.append([score if values is rho else "", name, *cells])
    return pd.DataFrame(rows, columns=["Score", "Against printed", *map(dataset_title, printed)])
