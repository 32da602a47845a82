"""Examples for a teacher to label. They are made from the training sentences, and no others."""

import numpy as np

from absa_lib.batching.item import examples_by_sentence
from absa_lib.data.corpus import Aspect, Sentence, Split
from absa_lib.graphs.clauses import clauses, joined, noun_spans
from absa_lib.models.settings import TaughtRecipe

LONGEST_CLAUSE = 20
"""In tokens. Longer ones cost much, and make sentences unlike any in the data."""

Clause = tuple[Sentence, list[Aspect]]


def with_lessons(train: Split, recipe: TaughtRecipe, rng: np.random.Generator) -> Split:
    """The training examples, and then new ones whose labels are yet to be given."""
    groups = ([train.aspects[n] for n in group] for group in examples_by_sentence(train))
    labelled = list(zip(train.sentences, groups, strict=True))
    sentences, aspects = list(train.sentences), list(train.aspects)
    for sentence, own in labelled:
        taken = {word for aspect in own for word in range(aspect.start, aspect.stop)}
        free = [span for span in noun_spans(sentence) if taken.isdisjoint(span)]
        chosen = (free[n] for n in rng.permutation(len(free))[: recipe.other_spans])
        aspects += [own[0]._replace(start=span.start, stop=span.stop) for span in chosen]

    parts = [part for sentence, own in labelled for part in _clauses_with_aspects(sentence, own)]
    pairs = recipe.recombinations * len(labelled) if parts else 0
    # Conjunctions come as often as in the data, and so in its language.
    tagged = (pair for s in train.sentences for pair in zip(s.words, s.tags, strict=True))
    links = [[word.lower()] for word, tag in tagged if tag == "CC"] or [[]]
    for i, j, k in rng.integers([len(parts), len(links), len(parts)], size=(pairs, 3)):
        (first, before), link, (second, after) = parts[i], links[j], parts[k]
        shifted = [_moved(aspect, len(first.words) + len(link)) for aspect in after]
        aspects += [aspect._replace(sentence=len(sentences)) for aspect in before + shifted]
        sentences.append(joined(first, link, second))
    return Split(sentences, aspects, train.vocabulary)


def _clauses_with_aspects(sentence: Sentence, aspects: list[Aspect]) -> list[Clause]:
    found = []
    for start, clause in clauses(sentence):
        stop = start + len(clause.words)
        inside = [_moved(a, -start) for a in aspects if start <= a.start and a.stop <= stop]
        if inside and len(clause.words) <= LONGEST_CLAUSE:
            found.append((clause, inside))
    return found


def _moved(aspect: Aspect, tokens: int) -> Aspect:
    return aspect._replace(start=aspect.start + tokens, stop=aspect.stop + tokens)
