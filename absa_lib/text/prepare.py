"""Turn examples into parsed splits, and a named dataset into its cached, prepared form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from filelock import FileLock

from absa_lib.data.catalogue import SAMPLE, split_files
from absa_lib.data.corpus import Aspect, Dataset, Split, Vocabulary
from absa_lib.data.examples import Example
from absa_lib.data.folds import stored_folds
from absa_lib.data.prepared import FORMAT, load_prepared, save_prepared
from absa_lib.files import cache_folder, digest
from absa_lib.text.lexicon import SENTICNET5, SENTICNET6, lexicon_identity, load_lexicon
from absa_lib.text.parsers import get_parser
from absa_lib.text.tokens import tokenise
from absa_lib.text.vectors import GLOVE, check_coverage, load_vectors, vectors_identity

PREPARATION = 1
"""Raise this when a reader or the tokeniser changes its output. It makes every record stale."""

AUTO = "auto"


@dataclass(frozen=True)
class Resources:
    parser: str = "spacy"
    """`spacy`, `stanza` or `stanza:FOLDER`."""
    vectors: str = GLOVE
    """`glove` or a text file."""
    lexicon: str = AUTO
    """`senticnet5`, `senticnet6` or a file. `auto` is 5 for the benchmarks and 6 elsewhere."""

    def for_dataset(self, dataset: str) -> "Resources":
        if self.lexicon != AUTO:
            return self
        return replace(self, lexicon=SENTICNET6 if dataset == SAMPLE else SENTICNET5)


DEFAULT_RESOURCES = Resources()


def provenance(dataset: str, resources: Resources = DEFAULT_RESOURCES) -> dict[str, str]:
    """What identifies a prepared dataset. It needs neither the data nor a loaded parser."""
    resources = resources.for_dataset(dataset)
    files = {split: file.digest() for split, file in split_files(dataset).items()}
    return {
        "train": files.pop("train"),
        "test": files.pop("test"),
        "probes": digest(files),
        "folds": digest(stored_folds(dataset)),
        "preparation": str(PREPARATION),
        "parser": get_parser(resources.parser).identity(),
        "vectors": vectors_identity(resources.vectors),
        "lexicon": lexicon_identity(resources.lexicon),
    }


def prepare(dataset: str, resources: Resources = DEFAULT_RESOURCES) -> Dataset:
    """A dataset by name. It is parsed once, then cached under its provenance."""
    origin = provenance(dataset, resources)
    path = cache_folder() / "prepared" / f"{dataset}-{digest(FORMAT, origin)}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            examples = {split: file.read() for split, file in split_files(dataset).items()}
            splits = _parse_splits(examples, resources.for_dataset(dataset))
            check_coverage(resources.vectors, splits["train"].vocabulary.vectors)
            save_prepared(path, [Dataset(dataset, splits, stored_folds(dataset), origin)])
    return load_prepared(path, dataset)


def parse_examples(examples: Sequence[Example], resources: Resources = DEFAULT_RESOURCES) -> Split:
    """Any examples, ready for a model."""
    return _parse_splits({"": examples}, resources.for_dataset(SAMPLE))[""]


def _parse_splits(
    splits: Mapping[str, Sequence[Example]], resources: Resources
) -> dict[str, Split]:
    tokens = {name: [tokenise(example) for example in split] for name, split in splits.items()}
    words = sorted({w.lower() for split in tokens.values() for text in split for w in text.words})
    lexicon = load_lexicon(resources.lexicon)
    scores = np.array([lexicon.get(word, 0.0) for word in words], dtype=np.float32)
    vocabulary = Vocabulary(words, load_vectors(resources.vectors, words), scores)

    distinct = list(dict.fromkeys(text.words for split in tokens.values() for text in split))
    sentences = get_parser(resources.parser).parse(distinct)
    number = {text: index for index, text in enumerate(distinct)}
    parsed = {}
    for name, examples in splits.items():
        aspects = [
            Aspect(number[text.words], text.start, text.stop, example.label)
            for text, example in zip(tokens[name], examples, strict=True)
        ]
        parsed[name] = Split(sentences, aspects, vocabulary).select(range(len(aspects)))
    return parsed
