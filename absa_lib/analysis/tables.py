"""Tables for readers. Every cell is text, and a run not yet made shows as missing."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from itertools import zip_longest

import numpy as np
import pandas as pd

from absa_lib.analysis.entries import model_of, title_of
from absa_lib.analysis.intervals import t_interval
from absa_lib.analysis.published import published_counts, published_scores
from absa_lib.analysis.readings import CLOSEST, Search
from absa_lib.analysis.scores import METRICS, Result, score_table, summarise, where
from absa_lib.data.catalogue import dataset_title
from absa_lib.data.examples import LABELS
from absa_lib.models import get_model
from absa_lib.models.base import DEFAULT
from absa_lib.models.setup import Setup
from absa_lib.training.protocols import AS_PUBLISHED, HELD_OUT, PROTOCOLS

MISSING = "missing"
NONE = "\N{EN DASH}"
"""What a paper does not print, or the plan does not ask for."""


Planned = Collection[tuple[str, str, str]]
"""Each model, dataset and protocol that the plan has. Without a run, it shows as missing."""


def model_columns(entry: str) -> list[str]:
    """How a table names a model: never without its fidelity."""
    return [title_of(entry), str(model_of(entry).fidelity)]


def headline(
    results: Sequence[Result], models: Sequence[str], datasets: Sequence[str], planned: Planned = ()
) -> pd.DataFrame:
    """Published beside ours, as accuracy / macro-F1, with a column per dataset."""
    summary = summarise(results)
    rows = []
    for model in models:
        printed = (published_scores(model, dataset) for dataset in datasets)
        cells = [f"{s.accuracy:.2f} / {s.macro_f1:.2f}" if s else NONE for s in printed]
        rows.append(["{} ({})".format(*model_columns(model)), "published", "", *cells])
        for protocol in PROTOCOLS:
            ours = where(summary, model=model, protocol=protocol, variant=DEFAULT)
            ours = ours[ours.dataset.isin(datasets)]
            found = {r.dataset: f"{r.accuracy:.1f} / {r.macro_f1:.1f}" for r in ours.itertuples()}
            wanted = [d for d in datasets if _wanted(model, d, protocol, planned)]
            cells = [found.get(d, MISSING if d in wanted else NONE) for d in datasets]
            if found or wanted:
                rows.append(["", protocol, span(ours.seeds), *cells])
    return pd.DataFrame(rows, columns=["Model", "Score", "Seeds", *map(dataset_title, datasets)])


def _wanted(model: str, dataset: str, protocol: str, planned: Planned) -> bool:
    return protocol != AS_PUBLISHED or (model, dataset, protocol) in planned


def span(counts: Sequence[int] | pd.Series) -> str:
    """`3`, or `3 to 5`."""
    least, most = min(counts, default=0), max(counts, default=0)
    return str(least) if least == most else f"{least} to {most}"


def comparison(
    results: Sequence[Result],
    model: str,
    datasets: Sequence[str],
    variant: str = DEFAULT,
    planned: Planned = (),
) -> pd.DataFrame:
    """One model's scores with their 95% intervals, and their distance from the printed ones."""
    scores = score_table(results)
    planned = planned if variant == DEFAULT else ()
    rows = []
    for dataset in datasets:
        printed = published_scores(model, dataset, variant)
        name = dataset_title(dataset)
        if printed:
            rows.append([name, "published", "", *(c for v in printed for c in (f"{v:.2f}", ""))])
            name = ""
        for protocol in PROTOCOLS:
            runs = where(scores, model=model, dataset=dataset, protocol=protocol)
            if runs.empty and not _wanted(model, dataset, protocol, planned):
                continue
            row = [name, protocol, str(len(runs))]
            for metric in METRICS:
                gap = runs[metric].mean() - getattr(printed, metric) if printed else np.nan
                row += [estimate(runs[metric]), "" if np.isnan(gap) else f"{gap:+.1f}"]
            rows.append(row)
            name = ""
    columns = ["Dataset", "Score", "Seeds", "Accuracy", "Gap", "Macro-F1", "F1 gap"]
    return pd.DataFrame(rows, columns=columns)


def estimate(values: Sequence[float] | pd.Series, digits: int = 1) -> str:
    """The mean over seeds, with its 95% interval if there are several."""
    if not len(values):
        return MISSING
    mean, low, _ = t_interval(values)
    return f"{mean:.{digits}f}" + (f" ± {mean - low:.{digits}f}" if len(values) > 1 else "")


def readings(search: Search) -> pd.DataFrame:
    """Each reading's validation score by dataset, and its paired gain over the closest."""
    means = search.scores.groupby("dataset", sort=False).agg(lambda runs: runs.mean(skipna=False))
    rows = []
    for name, scores in means.items():
        cells = [MISSING if np.isnan(score) else f"{score:.1f}" for score in scores]
        if name == CLOSEST:
            rows.append(["Closest to the text", *cells, "", ""])
            continue
        gain = search.gain(str(name))
        adopted = "yes" if name in search.winners() else "no" if gain else ""
        rows.append([search.readings[str(name)].text, *cells, str(gain or MISSING), adopted])
    datasets = [dataset.title() for dataset in means.index]
    return pd.DataFrame(rows, columns=["Reading", *datasets, "Gain (95% interval)", "Adopted"])


def settings(setup: Setup) -> pd.DataFrame:
    """The model's settings beside its recipe."""
    columns = (
        [f"{name} = {value}" for name, value in asdict(part).items() if value != ""]
        for part in (setup.config, setup.recipe)
    )
    return pd.DataFrame(zip_longest(*columns, fillvalue=""), columns=["Model", "Recipe"])


def costs(results: Sequence[Result]) -> pd.DataFrame:
    """The size of each model, and what its `held-out` runs took."""
    rows = [
        (*model_columns(r.model), r.parameters, len(r.curve["loss"]), r.epoch, r.seconds)
        for _, r in results
        if r.protocol == HELD_OUT
    ]
    columns = ["Model", "Fidelity", "Parameters", "Epochs run", "Epoch chosen", "Seconds per run"]
    means = pd.DataFrame(rows, columns=columns).groupby(columns[:2], sort=False).mean()
    return means.map("{:,.0f}".format).reset_index()


def class_counts(statistics: pd.DataFrame) -> pd.DataFrame:
    """Our examples per class beside each paper's."""

    def joined(table: pd.DataFrame) -> pd.Series:
        counts = table.set_index(["dataset", "split"])[list(LABELS)]
        return pd.Series([" / ".join(map(str, row)) for row in counts.to_numpy()], counts.index)

    ours = joined(statistics[statistics.split.isin(["train", "test"])])
    table = pd.DataFrame({"Ours": ours})
    for paper, counts in published_counts().groupby("paper", sort=False):
        theirs = joined(counts).reindex(ours.index)
        table[get_model(str(paper)).title] = theirs.mask(theirs == ours, "same").fillna(NONE)
    return _titled(table.reset_index())


def label_counts(statistics: pd.DataFrame) -> pd.DataFrame:
    """The sentences, and the examples per class, of each training and test set."""
    splits = statistics[statistics.split.isin(["train", "test"])]
    return _titled(splits[["dataset", "split", "sentences", *LABELS]]).rename(columns=str.title)


def split_profiles(statistics: pd.DataFrame) -> pd.DataFrame:
    """What the sentences of each training and test set are like."""
    splits = statistics[statistics.split.isin(["train", "test"])]
    examples = splits[list(LABELS)].sum(axis=1)
    figures = {
        "Tokens per sentence": (splits.tokens / splits.sentences).map("{:.1f}".format),
        "Aspects per sentence": (examples / splits.sentences).map("{:.2f}".format),
        "In mixed sentences": splits.mixed_percent.map("{:.1f}%".format),
        "Has a vector": splits.vector_percent.map("{:.1f}%".format),
        "In the lexicon": splits.lexicon_percent.map("{:.1f}%".format),
    }
    return _titled(splits[["dataset", "split"]].assign(**figures))


def validation_folds(statistics: pd.DataFrame, seeds: int) -> pd.DataFrame:
    """Examples per class in the fold on which each seed validates."""
    counts = statistics.set_index(["dataset", "split"])[list(LABELS)]

    def fold(dataset: str, seed: int) -> pd.Series:
        folds = counts.loc[dataset].filter(like="fold-", axis=0)
        return folds.iloc[seed % len(folds)]

    return pd.DataFrame(
        {"Seed": seed}
        | {
            dataset_title(dataset): " / ".join(map(str, fold(dataset, seed)))
            for dataset in statistics.dataset.unique()
        }
        for seed in range(seeds)
    )


def _titled(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(
        dataset=table.dataset.map(dataset_title).mask(table.dataset.duplicated(), "")
    )
    return table.rename(columns={"dataset": "Dataset", "split": "Split"})
