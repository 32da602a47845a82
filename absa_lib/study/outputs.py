"""Files that are generated from records: summary.csv and the README's table."""

import re
from collections.abc import Sequence
from pathlib import Path

from absa_lib.analysis import findings, tables
from absa_lib.analysis.scores import SUMMARY_COLUMNS, Result, summarise
from absa_lib.data.catalogue import BENCHMARKS
from absa_lib.errors import AbsaError
from absa_lib.files import write_text
from absa_lib.models import MODELS

SUMMARY_FILE = "summary.csv"
README_BLOCK = re.compile(r"(?<=<!-- results -->\n).*?(?=<!-- /results -->)", re.DOTALL)


def summary_text(results: Sequence[Result]) -> str:
    return summarise(results).to_csv(index=False, float_format="%.2f", lineterminator="\n")


def check_summary_is_ours(folder: Path) -> None:
    path = folder / SUMMARY_FILE
    if path.exists() and not path.read_bytes().startswith(",".join(SUMMARY_COLUMNS).encode()):
        raise AbsaError(f"{path} is not a summary of runs, and would be lost. Name another folder.")


def write_summary(folder: Path, results: Sequence[Result]) -> None:
    write_text(folder / SUMMARY_FILE, summary_text(results))


def readme_block(results: Sequence[Result]) -> str:
    table = tables.headline(results, list(MODELS), BENCHMARKS)
    markdown = table.to_markdown(index=False, disable_numparse=True)
    return f"\n{markdown}\n\n{findings.resources(results)}\n\n"


def update_readme(path: Path, results: Sequence[Result]) -> None:
    text = path.read_text(encoding="utf-8")
    write_text(path, README_BLOCK.sub(lambda _: readme_block(results), text))
