"""Examples for a teacher to label. They are made from the training sentences, and no others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from absa_lib.batching.item import examples_by_sentence
from absa_lib.data.corpus import Aspect, Sentence, Split
from absa_lib.graphs.clauses import clauses, joined, noun_spans
from absa_lib.models.settings import TaughtRecipe

LONGEST_CLAUSE = 20
"""In tokens. Longer ones cost much, and make sentences unlike any in the data."""
SWAPPED = {"JJ": 0.6, "RB": 0.3, "VB": 0.2, "NN": 0.2}
"""A word's chance of being swapped, by how its tag starts. Adjectives carry most of the opinion."""

Marked = tuple[Sentence, list[Aspect]]


def with_lessons(train: Split, recipe: TaughtRecipe, rng: Generator) -> Split:
    """The training examples, and then new ones whose labels are yet to be given."""
    groups = ([train.aspects[n] for n in group] for group in examples_by_sentence(train))
    given = list(zip(train.sentences, groups, strict=True))
    words: dict[str, list[str]] = defaultdict(list)  # by tag, as often as the data has them
    for sentence in train.sentences:
        for word, tag in zip(sentence.words, sentence.tags, strict=True):
            words[tag].append(word)

    sentences = list(train.sentences)
    aspects = [*train.aspects, *_other_spans(given, recipe.other_spans, rng)]
    new = list(_recombined(given, recipe.recombinations, words["CC"], rng))
    new += [(_reworded(sentence, words, rng), own) for sentence, own in given * recipe.rewordings]
    for sentence, own in new:
        aspects += [aspect._replace(sentence=len(sentences)) for aspect in own]
        sentences.append(sentence)
    return Split(sentences, aspects, train.vocabulary)


def _other_spans(given: Sequence[Marked], most: int, rng: Generator) -> Iterator[Aspect]:
    for sentence, own in given:
        taken = {word for aspect in own for word in range(aspect.start, aspect.stop)}
        free = [span for span in noun_spans(sentence) if taken.isdisjoint(span)]
        for n in rng.permutation(len(free))[:most]:
            yield own[0]._replace(start=free[n].start, stop=free[n].stop)


def _recombined(
    given: Sequence[Marked], times: int, conjunctions: Sequence[str], rng: Generator
) -> Iterator[Marked]:
    parts = [part for sentence, own in given for part in _clauses_with_aspects(sentence, own)]
    pairs = times * len(given) if parts else 0
    links = [[word.lower()] for word in conjunctions] or [[]]
    for i, j, k in rng.integers([len(parts), len(links), len(parts)], size=(pairs, 3)):
        (first, before), link, (second, after) = parts[i], links[j], parts[k]
        shifted = [_moved(aspect, len(first.words) + len(link)) for aspect in after]
        yield joined(first, link, second), before + shifted


def _reworded(sentence: Sentence, by_tag: dict[str, list[str]], rng: Generator) -> Sentence:
    """With some words swapped for others of the same tag, so that the parse still fits."""
    words = list(sentence.words)
    chances = [SWAPPED.get(tag[:2], 0) for tag in sentence.tags]
    for place in np.flatnonzero(rng.random(len(words)) < chances):
        others = by_tag[sentence.tags[place]]
        words[place] = others[rng.integers(len(others))]
    return sentence._replace(words=tuple(words))


def _clauses_with_aspects(sentence: Sentence, aspects: list[Aspect]) -> list[Marked]:
    found = []
    for start, clause in clauses(sentence):
        stop = start + len(clause.words)
        inside = [_moved(a, -start) for a in aspects if start <= a.start and a.stop <= stop]
        if inside and len(clause.words) <= LONGEST_CLAUSE:
            found.append((clause, inside))
    return found


def _moved(aspect: Aspect, tokens: int) -> Aspect:
    return aspect._replace(start=aspect.start + tokens, stop=aspect.stop + tokens)
