"""The datasets by name, and the splits that a run on each one scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from absa_lib.data.examples import Example
from absa_lib.data.folds import stored_folds
from absa_lib.data.readers import (
    read_arts,
    read_benchmark,
    read_bundled,
    read_mams,
    read_parsed,
    read_unparsed,
)
from absa_lib.data.sources import fetch, manifest
from absa_lib.errors import unknown
from absa_lib.files import SHORT, file_digest

BENCHMARKS = ("lap14", "rest14", "rest15", "rest16", "twitter")
MAMS = "mams"
SAMPLE = "sample"

REPARSED = "dualgcn"
PARSES = {REPARSED: "DualGCN", "stanza": "Stanza", "corenlp": "CoreNLP", "allennlp": "AllenNLP"}
EDITIONS = {f"{base}-{parse}": (base, parse) for base in BENCHMARKS[:2] for parse in PARSES}
"""DualGCN's edition of Lap14 and Rest14, with each parse that comes with it, or parsed by us."""

PUBLIC = (*BENCHMARKS, MAMS, *EDITIONS)
DATASETS = (*PUBLIC, SAMPLE)

OTHER_DOMAIN = {"lap14": "rest14", "rest14": "lap14"}
"""Only these two are probed on each other: Rest16 trains on nearly all of Rest15's test set."""


@dataclass(frozen=True)
class PublicFile:
    name: str
    reader: Callable[[Path], list[Example]] = read_benchmark

    def digest(self) -> str:
        return manifest()[self.name]["sha256"][:SHORT]

    def read(self) -> list[Example]:
        return self.reader(fetch(self.name))


@dataclass(frozen=True)
class BundledFile:
    name: str
    split: str

    def digest(self) -> str:
        return file_digest(Path(__file__).with_name(self.name))[:SHORT]

    def read(self) -> list[Example]:
        return read_bundled(Path(__file__).with_name(self.name), self.split)


CASES = BundledFile("cases.csv", "cases")
"""SDTGCN's Table 5 and RAG-TCGCN's Table 7. The third label follows the prose, not the table."""


def dataset_title(name: str) -> str:
    """`Lap14`, or a user's file under its own name."""
    if name in EDITIONS:
        base, parse = EDITIONS[name]
        return f"{base.title()} ({PARSES[parse]})"
    return name.upper() if name == MAMS else name.title() if name in DATASETS else name


def arts_file(dataset: str) -> PublicFile:
    return PublicFile(f"arts/{dataset}.json", read_arts)


def _main_file(dataset: str, split: str) -> PublicFile | BundledFile:
    if dataset == SAMPLE:
        return BundledFile("sample.csv", split)
    if dataset == MAMS:
        return PublicFile(f"mams/{split}.xml", read_mams)
    if dataset not in EDITIONS:
        return PublicFile(f"{dataset}/{split}.raw")
    base, parse = EDITIONS[dataset]
    if parse == REPARSED:
        return PublicFile(f"parsed/{base}-stanza/{split}.json", read_unparsed)
    return PublicFile(f"parsed/{dataset}/{split}.json", read_parsed)


def split_files(dataset: str) -> dict[str, PublicFile | BundledFile]:
    """The file behind each split: `train`, `test`, then the probes."""
    if dataset not in DATASETS:
        raise unknown("dataset", dataset, DATASETS)
    files = {split: _main_file(dataset, split) for split in ("train", "test")}
    if dataset in OTHER_DOMAIN:
        files["arts"] = arts_file(dataset)
        files["transfer"] = PublicFile(f"{OTHER_DOMAIN[dataset]}/test.raw")
    return files | {"cases": CASES}


@dataclass(frozen=True)
class Catalogued:
    """One of `DATASETS`."""

    name: str

    def digests(self) -> dict[str, str]:
        return {split: file.digest() for split, file in split_files(self.name).items()}

    def read(self) -> dict[str, list[Example]]:
        return {split: file.read() for split, file in split_files(self.name).items()}

    def folds(self) -> Sequence[int]:
        """An edition has the same folds whatever its parse."""
        base, parse = EDITIONS.get(self.name, (self.name, ""))
        return stored_folds(f"{base}-{REPARSED}" if parse else base)
