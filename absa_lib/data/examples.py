"""An example as text: a sentence, one aspect in it, and a label."""

import re
from dataclasses import dataclass

from absa_lib.errors import AbsaError, unknown

LABELS = ("negative", "neutral", "positive")
NO_LABEL = -1


def label_index(name: str) -> int:
    if name not in LABELS:
        raise unknown("label", name, LABELS)
    return LABELS.index(name)


@dataclass(frozen=True)
class Example:
    """The aspect is `text[start:end]`, and `label` is an index into `LABELS`."""

    text: str
    start: int
    end: int
    label: int = NO_LABEL
    tokenised: bool = False
    """Whether white space already separates the tokens."""

    def __post_init__(self) -> None:
        if not (0 <= self.start < self.end <= len(self.text) and self.aspect.strip()):
            raise AbsaError(f"Characters {self.start} to {self.end} of {self.text!r} hold no word.")

    @property
    def aspect(self) -> str:
        return self.text[self.start : self.end]

    @property
    def sentence_key(self) -> str:
        """Equal for one sentence however it is cased or tokenised."""
        return "".join(filter(str.isalnum, self.text.casefold()))

    @classmethod
    def find(cls, text: str, aspect: str, label: int = NO_LABEL) -> "Example":
        """Locate an aspect by its words, ignoring case. A whole word beats part of one."""
        pattern = r"\s+".join(map(re.escape, aspect.split()))
        if not pattern:
            raise AbsaError(f"The aspect for {text!r} is blank.")
        found = list(re.finditer(rf"(?<!\w){pattern}(?!\w)", text, re.IGNORECASE))
        found = found or list(re.finditer(pattern, text, re.IGNORECASE))
        if not found:
            raise AbsaError(f"The aspect {aspect!r} does not occur in {text!r}.")
        if len(found) > 1:
            raise AbsaError(
                f"The aspect {aspect!r} is ambiguous: it occurs {len(found)} times in {text!r}. "
                "Give its start and end, or more of its words."
            )
        return cls(text, *found[0].span(), label)
