"""Readers for the formats that the study's data comes in, with repairs of their known flaws."""

import csv
import json
import re
from pathlib import Path

from absa_lib.data.examples import Example, label_index

PLACEHOLDER = "$T$"
MANGLED_PLACEHOLDER = "$ t$"
"""What Rest15 and Rest16 hold where the aspect's text occurs again, even inside a word."""

TREEBANK_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
}
"""Neither the vectors nor raw text have these, so they are turned back into punctuation."""


def read_three_line(path: Path) -> list[Example]:
    """Read sentence with `$T$`, aspect and label. The first `$T$` is the target."""
    content = path.read_text(encoding="utf-8")
    for escape, mark in TREEBANK_ESCAPES.items():
        content = content.replace(escape, mark)
    lines = [line.strip() for line in content.strip().split("\n")]
    examples = []
    for sentence, aspect, label in zip(lines[::3], lines[1::3], lines[2::3], strict=True):
        left, _, right = sentence.replace(MANGLED_PLACEHOLDER, aspect).partition(PLACEHOLDER)
        text = left + aspect + right.replace(PLACEHOLDER, aspect)
        end = len(left) + len(aspect)
        examples.append(Example(text, len(left), end, int(label) + 1, tokenised=True))
    return examples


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


def read_bundled(path: Path, split: str) -> list[Example]:
    """Read one split of a table that ships with the package."""
    with path.open(encoding="utf-8", newline="") as file:
        return [
            Example(row["text"], int(row["start"]), int(row["end"]), label_index(row["label"]))
            for row in csv.DictReader(file)
            if row["split"] == split
        ]
