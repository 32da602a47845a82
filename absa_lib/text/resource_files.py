"""What files of vectors and of lexicon scores have in common."""

from collections.abc import Iterator
from pathlib import Path

from absa_lib.errors import AbsaError
from absa_lib.files import SHORT, file_digest


def file_identity(name: str, choices: str) -> str:
    """Identify a user's file by its content. `choices` says what else the name could be."""
    path = Path(name).expanduser()
    if not path.is_file():
        raise AbsaError(f"{name!r} is neither {choices} nor a file.")
    return f"file {file_digest(path)[:SHORT]}"


def numbered_lines(name: str | Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    try:
        with Path(name).expanduser().open(encoding="utf-8-sig") as file:
            yield from ((n, line.rstrip()) for n, line in enumerate(file, 1) if line.strip())
    except UnicodeDecodeError as error:
        raise AbsaError(f"{name} is not UTF-8 text. Save it as UTF-8.") from error
