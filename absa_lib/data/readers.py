"""Readers for the study's own files, with repairs of their known flaws."""

import csv
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

from absa_lib.data.examples import Example, ParsedExample, label_index, letters
from absa_lib.data.formats.semeval import read_semeval
from absa_lib.data.formats.table import Layout
from absa_lib.data.formats.three_line import read_three_line


def read_benchmark(path: Path) -> list[Example]:
    """Read a benchmark's split, whose text is already tokenised."""
    rows = (row.cells for row in read_three_line(path, Layout()).rows)
    return [
        Example(text, int(start), int(end), int(label) + 1, tokenised=True)
        for text, _, start, end, label in rows
    ]


def read_arts(path: Path) -> list[Example]:
    """Read ARTS. Where offsets miss the term, its nearest occurrence replaces them."""
    examples = []
    for row in json.loads(path.read_text(encoding="utf-8")).values():
        text, span = row["sentence"], (row["from"], row["to"])
        if text[slice(*span)] != row["term"]:
            spaced = r"\s*".join(map(re.escape, "".join(row["term"].split())))
            found = [match.span() for match in re.finditer(spaced, text, re.IGNORECASE)]
            # With no occurrence, the term is misspelt and the offsets are right.
            span = min(found, key=lambda at: abs(at[0] - row["from"]), default=span)
        examples.append(Example(text, *span, label_index(row["polarity"])))
    return examples


def arts_design(path: Path) -> tuple[list[int], list[int]]:
    """For each row of ARTS, the number of its original, and its perturbation: 0 for none, to 3."""
    rows = json.loads(path.read_text(encoding="utf-8"))
    originals = {name: n for n, name in enumerate(dict.fromkeys(r["id"] for r in rows.values()))}
    kinds = [int(name.partition("_adv")[2] or 0) for name in rows]
    return [originals[row["id"]] for row in rows.values()], kinds


def read_mams(path: Path) -> list[Example]:
    rows = (row.cells for row in read_semeval(path, Layout()).rows)
    return [
        Example(text, int(start), int(end), label_index(label))
        for _, text, _, start, end, label in rows
    ]


def read_parsed(path: Path) -> list[Example]:
    """Read DualGCN's edition, with its parses."""
    examples: list[Example] = []
    for entry in json.loads(path.read_text(encoding="utf-8")):
        words = [re.sub(r"\s", "-", word) for word in entry["token"]]
        for aspect in entry["aspects"]:
            start, stop = _span_of(aspect["term"], words, aspect["from"], aspect["to"])
            example = ParsedExample(
                " ".join(words),
                len(" ".join([*words[:start], ""])),
                len(" ".join(words[:stop])),
                label_index(aspect["polarity"]),
                tokenised=True,
                heads=tuple(head - 1 for head in entry["head"]),
                tags=tuple(entry["pos"]),
                relations=tuple(relation.lower() for relation in entry["deprel"]),
            )
            examples.append(example)
    return examples


def read_unparsed(path: Path) -> list[Example]:
    """The same tokens, for a parser of our own."""
    return [Example(e.text, e.start, e.end, e.label, tokenised=True) for e in read_parsed(path)]


def _span_of(term: Sequence[str], words: Sequence[str], start: int, stop: int) -> tuple[int, int]:
    """The span or, if it misses the term, the term's nearest occurrence.

    Every parser's file has the spans of CoreNLP's tokens, which miss some aspects in the others.
    """
    wanted, parts = letters("".join(term)), list(map(letters, words))
    if "".join(parts[start:stop]) == wanted:
        return start, stop
    ends = list(accumulate(map(len, parts)))
    found = (match.span() for match in re.finditer(wanted, "".join(parts)))
    spans = [(bisect_right(ends, first), bisect_left(ends, last) + 1) for first, last in found]
    return min(spans, key=lambda span: abs(span[0] - start))


def read_bundled(path: Path, split: str) -> list[Example]:
    """Read one split of a table that ships with the package."""
    with path.open(encoding="utf-8", newline="") as file:
        return [
            Example(row["text"], int(row["start"]), int(row["end"]), label_index(row["label"]))
            for row in csv.DictReader(file)
            if row["split"] == split
        ]
