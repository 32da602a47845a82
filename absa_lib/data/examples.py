"""An example as text: a sentence, one aspect in it, and a label."""

import re
from dataclasses import dataclass
from unicodedata import normalize

from absa_lib.errors import AbsaError, ExampleError, unknown

LABELS = ("negative", "neutral", "positive")
NO_LABEL = -1
MAX_CHARACTERS = 30_000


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
        return letters(self.text)

    @classmethod
    def find(cls, text: str, aspect: str, label: int = NO_LABEL) -> "Example":
        """Locate an aspect by its words, ignoring case.

        A whole word beats the start or end of one (`screen` in `touchscreen`). The middle of a word
        (`tea` in `steak`) never counts.
        """
        if not aspect.strip():
            raise ExampleError("no aspect", f"The aspect for {text[:60]!r} is blank.")
        pattern = aspect_pattern(aspect)
        whole, part = rf"(?<!\w){pattern}(?!\w)", rf"(?<!\w){pattern}|{pattern}(?!\w)"
        found = list(re.finditer(whole, text, re.IGNORECASE))
        if not (found := found or list(re.finditer(part, text, re.IGNORECASE))):
            message = f"The aspect {aspect!r} does not occur in {text[:60]!r}."
            raise ExampleError("aspect not found", message)
        if len(found) > 1:
            raise ExampleError(
                "ambiguous aspect",
                f"The aspect {aspect!r} is ambiguous: it occurs {len(found)} times in "
                f"{text[:60]!r}. Give its start and end, or more of its words.",
            )
        return cls(text, *found[0].span(), label)


@dataclass(frozen=True, kw_only=True)
class ParsedExample(Example):
    """One that comes with its parse, which is kept. The fields are those of a `Sentence`."""

    heads: tuple[int, ...]
    tags: tuple[str, ...]
    relations: tuple[str, ...]


def letters(text: str) -> str:
    """Equal for one text however it is cased or tokenised."""
    return "".join(filter(str.isalnum, text.casefold()))


def aspect_pattern(aspect: str) -> str:
    """A pattern for an aspect's words, with any spacing, apostrophe or form of accent."""
    forms = dict.fromkeys([aspect, normalize("NFC", aspect), normalize("NFD", aspect)])
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    return "(?:{})".format(re.sub("['\u2019]", "['\u2019]", pattern))


def check_text(text: str) -> None:
    if not text.strip():
        raise ExampleError("no text", "The text is blank.")
    if len(text) > MAX_CHARACTERS:
        message = f"The text that starts {text[:40]!r} has over {MAX_CHARACTERS} characters."
        raise ExampleError("text too long", message)
