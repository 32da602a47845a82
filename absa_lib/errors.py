"""The error that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class AbsaError(Exception):
    """A fault that the user can mend. The message names the cause."""


def unknown(kind: str, name: object, choices: Iterable[object]) -> AbsaError:
    """The error for a name that is not among the choices."""
    names = [str(choice) for choice in choices]
    close = get_close_matches(str(name).lower(), names, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return AbsaError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(names)}.")
