"""Word vectors: `glove` from the environment, or a text file in GloVe's or word2vec's format."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from absa_lib.errors import AbsaError
from absa_lib.text import spacy_model
from absa_lib.text.resource_files import file_identity, numbered_lines

GLOVE = "glove"
LEAST_COVERAGE = 0.25
"""A file that has fewer of a dataset's distinct words than this is taken to be cut short."""


def vectors_identity(name: str) -> str:
    return spacy_model.IDENTITY if name == GLOVE else file_identity(name, repr(GLOVE))


def load_vectors(name: str, words: Sequence[str]) -> NDArray[np.float16]:
    """A row per lower-case word, of zeros if it has no vector.

    Half precision keeps the prepared file small, and moves a value by 0.05% at most.
    """
    if name == GLOVE:
        vocab = spacy_model.load().vocab
        return np.array([vocab.get_vector(word) for word in words], dtype=np.float16)
    found, width = _read_file(name, set(words))
    return np.array([found.get(word, np.zeros(width)) for word in words], dtype=np.float16)


def check_coverage(name: str, vectors: NDArray[np.float16]) -> None:
    covered = int(vectors.any(axis=1).sum())
    if covered < LEAST_COVERAGE * len(vectors):
        raise AbsaError(
            f"{name} has vectors for only {covered} of the dataset's {len(vectors)} words. "
            "Is it cut short, or for another language?"
        )


def _read_file(name: str, wanted: set[str]) -> tuple[dict[str, NDArray[np.float64]], int]:
    found: dict[str, NDArray[np.float64]] = {}
    width = count = promised = 0
    for number, line in numbered_lines(name):
        fields = line.replace("\t", " ").split(" ")
        if not width:
            if len(fields) == 2 and all(map(str.isdecimal, fields)):  # word2vec's header
                promised, width = map(int, fields)
                continue
            width = len(list(takewhile(_is_number, reversed(fields[1:]))))
        damaged = f"{name}, line {number}: expected a word and {width or 'its'} numbers."
        if not 0 < width < len(fields):
            raise AbsaError(damaged)
        count += 1
        word = " ".join(fields[:-width])  # some keys hold spaces
        # The lower-case entry wins; failing that, the first in any case.
        if word in wanted or (word.lower() in wanted and word.lower() not in found):
            try:
                vector = np.array(fields[-width:], dtype=np.float64)
            except ValueError as error:
                raise AbsaError(damaged) from error
            if not (np.abs(vector) <= np.finfo(np.float16).max).all():
                raise AbsaError(f"{name}, line {number}: a value is not finite, or is too large.")
            found[word.lower()] = vector
    if not count or count < promised:
        raise AbsaError(f"{name} is cut short: it holds {count} vectors.")
    return found, width


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True
