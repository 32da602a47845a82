"""Parsed data in memory: the primitives from which models build their inputs."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ROOT = -1
RESOURCES = ("vectors", "parser", "lexicon", "concepts")
"""What is looked up or run to prepare a text."""


class Sentence(NamedTuple):
    """One entry per token. Heads count from 0, a root's is `ROOT`, and tags are Penn Treebank's."""

    words: tuple[str, ...]
    heads: tuple[int, ...]
    tags: tuple[str, ...]
    relations: tuple[str, ...]


class Aspect(NamedTuple):
    """Tokens `start` up to but not including `stop` of a split's sentence."""

    sentence: int
    start: int
    stop: int
    label: int


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Lower-case words with their vectors and lexicon scores; both are zero where unlisted.

    After the words come the concepts related to them, whose names hold a space, as no word does.
    """

    words: Sequence[str]
    vectors: NDArray[np.float16]
    scores: NDArray[np.float32]
    related: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The concepts that SenticNet lists for a word or a concept."""

    @property
    def width(self) -> int:
        return int(self.vectors.shape[1])

    @cached_property
    def keys(self) -> NDArray[np.int64]:
        """A number per word that is the same in every vocabulary, for models that learn words."""
        hashes = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in self.words)
        return np.frombuffer(b"".join(hashes), dtype="<i8").copy()

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def rows(self, words: Iterable[str]) -> NDArray[np.int64]:
        return np.array([self._rows[word.lower()] for word in words], dtype=np.int64)


@dataclass(frozen=True)
class Split:
    """Distinct sentences, and one aspect per example in the order of the source file."""

    sentences: Sequence[Sentence]
    aspects: Sequence[Aspect]
    vocabulary: Vocabulary

    def __len__(self) -> int:
        return len(self.aspects)

    @property
    def labels(self) -> NDArray[np.int64]:
        return np.array([aspect.label for aspect in self.aspects], dtype=np.int64)

    @property
    def classes(self) -> list[int]:
        """The labels that occur."""
        return sorted({aspect.label for aspect in self.aspects})

    def word_rows(self) -> NDArray[np.int64]:
        """The vocabulary's row for each token of each sentence."""
        return self.vocabulary.rows(word for s in self.sentences for word in s.words)

    def select(self, examples: Iterable[int]) -> "Split":
        """These examples, with their sentences alone."""
        chosen = [self.aspects[example] for example in examples]
        kept = {old: new for new, old in enumerate(dict.fromkeys(a.sentence for a in chosen))}
        aspects = [aspect._replace(sentence=kept[aspect.sentence]) for aspect in chosen]
        return Split([self.sentences[old] for old in kept], aspects, self.vocabulary)


@dataclass(frozen=True)
class Dataset:
    """Everything that training needs. `provenance` identifies the files and resources behind it."""

    name: str
    splits: dict[str, Split]
    folds: Sequence[int]
    provenance: dict[str, str]

    @property
    def vocabulary(self) -> Vocabulary:
        return self.splits["train"].vocabulary

    def hold_out(self, seed: int) -> tuple[Split, Split]:
        """The training and validation examples of a seed."""
        held = np.array(self.folds) == seed % (max(self.folds) + 1)
        train = self.splits["train"]
        return train.select(np.flatnonzero(~held)), train.select(np.flatnonzero(held))
