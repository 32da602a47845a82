"""Turn a dataset, by name or from a user's files, into its cached, prepared form."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from absa_lib.data.catalogue import DATASETS, SAMPLE, Catalogued
from absa_lib.data.corpus import Dataset, Sentence, Split
from absa_lib.data.examples import Example, ParsedExample
from absa_lib.data.formats.table import Layout
from absa_lib.data.prepared import FORMAT, load_prepared, save_prepared
from absa_lib.errors import AbsaError, unknown
from absa_lib.files import cache_folder, digest
from absa_lib.text.own_data import OwnData
from absa_lib.text.pipeline import DEFAULT_RESOURCES, Pipeline, Resources
from absa_lib.text.tokens import tokenise
from absa_lib.text.vectors import check_not_cut_short, warn_of_coverage

PREPARATION = 1
"""Raise this when a reader or the tokeniser changes its output. It makes every record stale."""

Source = Catalogued | OwnData


def find_dataset(
    typed: str | Path | Source, test: str | Path = "", layout: Layout | None = None
) -> Source:
    """A dataset's name, in any case, or else a file's path."""
    if isinstance(typed, Source):
        return typed
    if (name := str(typed).strip().lower()) in DATASETS:
        if test or (layout or Layout()) != Layout():
            raise AbsaError(
                f"{name} has its own test set, columns and labels. Those are for files."
            )
        return Catalogued(name)
    path = Path(typed).expanduser()
    if not path.exists() and name.isalnum():
        raise AbsaError(f"{unknown('dataset', typed, DATASETS)} Or give a file's path.")
    return OwnData(path, Path(test).expanduser() if test else None, layout or Layout())


def provenance(
    dataset: str | Path | Source, resources: Resources = DEFAULT_RESOURCES
) -> dict[str, str]:
    """What identifies a prepared dataset. It needs neither a benchmark's data nor a parser."""
    source = find_dataset(dataset)
    files = source.digests()
    return {
        "train": files.pop("train"),
        "test": files.pop("test"),
        "probes": digest(files),
        "folds": digest(source.folds()),
        "preparation": str(PREPARATION),
        **resources.for_dataset(source.name).identities(),
    }


def prepare(dataset: str | Path | Source, resources: Resources = DEFAULT_RESOURCES) -> Dataset:
    """A dataset by name or path. It is parsed once, then cached under its provenance."""
    source = find_dataset(dataset)
    name, origin = source.name, provenance(source, resources)
    path = cache_folder() / "prepared" / f"{name}-{digest(FORMAT, origin)}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            splits = _parse(source.read(), resources.for_dataset(name))
            check_not_cut_short(resources.vectors, splits["train"].vocabulary)
            save_prepared(path, [Dataset(name, splits, source.folds(), origin)])
    prepared = load_prepared(path, name)
    train = prepared.splits["train"]
    words = train.word_rows()
    warn_of_coverage(name, train.vocabulary.vectors.any(axis=1)[words].mean())
    return prepared


def parse_examples(examples: Sequence[Example], resources: Resources = DEFAULT_RESOURCES) -> Split:
    """Any examples, ready for a model."""
    return _parse({"": examples}, resources.for_dataset(SAMPLE))[""]


def _parse(splits: Mapping[str, Sequence[Example]], resources: Resources) -> dict[str, Split]:
    tokens = {name: [(tokenise(e), e.label) for e in split] for name, split in splits.items()}
    parsed = (
        Sentence(text.words, example.heads, example.tags, example.relations)
        for name, split in splits.items()
        for example, (text, _) in zip(split, tokens[name], strict=True)
        if isinstance(example, ParsedExample)
    )
    return Pipeline(resources).splits(tokens, parsed)
