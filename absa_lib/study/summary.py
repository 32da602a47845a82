"""summary.csv, which is generated from a folder's records."""

from collections.abc import Sequence
from pathlib import Path

from absa_lib.analysis.scores import SUMMARY_COLUMNS, Result, summarise
from absa_lib.errors import AbsaError
from absa_lib.files import write_text

SUMMARY_FILE = "summary.csv"


def summary_text(results: Sequence[Result]) -> str:
    return summarise(results).to_csv(index=False, float_format="%.2f", lineterminator="\n")


def check_summary_is_ours(folder: Path) -> None:
    path = folder / SUMMARY_FILE
    if path.exists() and not path.read_bytes().startswith(",".join(SUMMARY_COLUMNS).encode()):
        raise AbsaError(f"{path} is not a summary of runs, and would be lost. Name another folder.")


def write_summary(folder: Path, results: Sequence[Result]) -> None:
    write_text(folder / SUMMARY_FILE, summary_text(results))
