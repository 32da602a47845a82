"""Parts of a parsed sentence, and new sentences made of them. No parser is run again."""

from collections.abc import Sequence
from itertools import groupby

from absa_lib.data.corpus import ROOT, Sentence
from absa_lib.graphs.relations import plain

LOOSE = ("cc", "punct")
"""The relations that are trimmed from a clause's ends."""


def noun_spans(sentence: Sentence) -> list[range]:
    """Each run of nouns."""
    runs = groupby(range(len(sentence.words)), lambda word: sentence.tags[word].startswith("NN"))
    nouns = (list(words) for is_noun, words in runs if is_noun)
    return [range(words[0], words[-1] + 1) for words in nouns]


def clauses(sentence: Sentence) -> list[tuple[int, Sentence]]:
    """The stretches that can stand alone, each with where it starts and with a tree of its own.

    A clause hangs from a root, or from a conjunct that has its own subject. One that is
    interrupted by another is left out.
    """
    heads, relations = sentence.heads, list(map(plain, sentence.relations))
    has_subject = {head for head, r in zip(heads, relations, strict=True) if r.startswith("nsubj")}
    members: dict[int, list[int]] = {
        word: []
        for word, (head, relation) in enumerate(zip(heads, relations, strict=True))
        if head == ROOT or (relation in ("conj", "parataxis") and word in has_subject)
    }
    for word in range(len(heads)):
        top = word
        for _ in heads:  # a given parse may have a cycle
            if top in members:
                members[top].append(word)
                break
            top = heads[top]
    found = []
    for top, words in members.items():
        firm = [word for word in words if word == top or relations[word] not in LOOSE]
        if set(span := range(firm[0], firm[-1] + 1)) <= set(words):
            found.append((span.start, _cut(sentence, span, top)))
    return found


def _cut(sentence: Sentence, span: range, top: int) -> Sentence:
    part = slice(span.start, span.stop)
    heads = [(head if head in span else top) - span.start for head in sentence.heads[part]]
    relations = list(sentence.relations[part])
    heads[top - span.start], relations[top - span.start] = ROOT, "root"
    return Sentence(sentence.words[part], tuple(heads), sentence.tags[part], tuple(relations))


def joined(first: Sentence, link: Sequence[str], second: Sentence) -> Sentence:
    """Two clauses with some conjunctions between them. The second is a conjunct of the first."""
    root, shift = first.heads.index(ROOT), len(first.words) + len(link)
    opening, *rest = second.words
    if opening.istitle() and opening != "I" and not second.tags[0].startswith("NNP"):
        opening = opening.lower()
    arcs = list(zip(second.heads, second.relations, strict=True))
    return Sentence(
        (*first.words, *link, opening, *rest),
        (*first.heads, *[root] * len(link), *(root if h == ROOT else h + shift for h, _ in arcs)),
        (*first.tags, *["CC"] * len(link), *second.tags),
        (*first.relations, *["cc"] * len(link), *("conj" if h == ROOT else r for h, r in arcs)),
    )
