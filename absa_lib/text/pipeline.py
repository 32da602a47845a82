"""From tokens to parsed splits, with each resource loaded once."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from absa_lib.data.catalogue import PUBLIC
from absa_lib.data.corpus import RESOURCES, ROOT, Aspect, Sentence, Split
from absa_lib.text import senticnet
from absa_lib.text.lexicon import SENTICNET5, SENTICNET6, lexicon_identity, load_lexicon
from absa_lib.text.parsers import Parser, get_parser
from absa_lib.text.tokens import Tokens
from absa_lib.text.vectors import GLOVE, load_vectors, vectors_identity, vectors_in_memory
from absa_lib.text.vocabulary import build_vocabulary

AUTO = "auto"


@dataclass(frozen=True)
class Resources:
    parser: str = "spacy"
    """`spacy`, `stanza` or `stanza:FOLDER`."""
    vectors: str = GLOVE
    """`glove` or a text file."""
    lexicon: str = AUTO
    """`senticnet5`, `senticnet6` or a file. `auto` is 5 for the public datasets and 6 elsewhere."""

    def for_dataset(self, dataset: str) -> "Resources":
        if self.lexicon != AUTO:
            return self
        return replace(self, lexicon=SENTICNET5 if dataset in PUBLIC else SENTICNET6)

    def absolute(self) -> "Resources":
        """With whole paths for any files, so that they are found from another folder."""

        def whole(name: str, *built_in: str) -> str:
            return name if name in built_in else str(Path(name).expanduser().resolve())

        backend, colon, folder = self.parser.partition(":")
        lexicon = whole(self.lexicon, AUTO, SENTICNET5, SENTICNET6)
        return Resources(backend + colon + whole(folder, ""), whole(self.vectors, GLOVE), lexicon)

    def identities(self, used: Collection[str] = RESOURCES) -> dict[str, str]:
        """What records and cache keys call each resource. None is loaded for this."""
        ways: dict[str, Callable[[], str]] = {
            "parser": lambda: get_parser(self.parser).identity(),
            "vectors": lambda: vectors_identity(self.vectors),
            "lexicon": lambda: lexicon_identity(self.lexicon),
            "concepts": senticnet.identity,
        }
        return {resource: identity() for resource, identity in ways.items() if resource in used}


DEFAULT_RESOURCES = Resources()


@dataclass(frozen=True)
class Pipeline:
    resources: Resources
    used: Collection[str] = RESOURCES
    """A resource that is not among these is left out: a tree has no arcs, a word no score."""
    often: bool = False
    """Whether it will be called again and again, so that a file of vectors is worth keeping."""

    def splits(
        self, tokens: Mapping[str, Sequence[tuple[Tokens, int]]], parsed: Iterable[Sentence] = ()
    ) -> dict[str, Split]:
        """Splits that share a vocabulary, from each example's tokens and label.

        A text that is among the `parsed` keeps that parse.
        """
        texts = list(dict.fromkeys(text.words for split in tokens.values() for text, _ in split))
        words = sorted({word.lower() for text in texts for word in text})
        vocabulary = build_vocabulary(words, self._vectors, self._lexicon, "concepts" in self.used)
        known = {sentence.words: sentence for sentence in parsed}
        known |= {s.words: s for s in self._parse([text for text in texts if text not in known])}
        sentences = [known[text] for text in texts]
        number = {text: index for index, text in enumerate(texts)}
        splits = {}
        for name, split in tokens.items():
            aspects = [Aspect(number[t.words], t.start, t.stop, label) for t, label in split]
            splits[name] = Split(sentences, aspects, vocabulary).select(range(len(aspects)))
        return splits

    def _parse(self, texts: Sequence[tuple[str, ...]]) -> list[Sentence]:
        if "parser" in self.used:
            return self._parser.parse(texts)
        return [Sentence(t, (ROOT,) * len(t), ("",) * len(t), ("",) * len(t)) for t in texts]

    @cached_property
    def _parser(self) -> Parser:
        return get_parser(self.resources.parser)

    @cached_property
    def _lexicon(self) -> Mapping[str, float]:
        return load_lexicon(self.resources.lexicon) if "lexicon" in self.used else {}

    @cached_property
    def _vectors(self) -> Callable[[Sequence[str]], NDArray[np.float16]]:
        if "vectors" not in self.used:
            return lambda words: np.zeros((len(words), 1), dtype=np.float16)
        name = self.resources.vectors
        return vectors_in_memory(name) if self.often else partial(load_vectors, name)
