"""The README's table of results, which is generated from the study's records."""

import re
from pathlib import Path
from textwrap import fill

from absa_lib.analysis import findings, tables
from absa_lib.data.catalogue import BENCHMARKS
from absa_lib.files import write_text
from absa_lib.models import LEADING, PAPERS
from absa_lib.study.study import Study

BLOCK = re.compile(r"(?<=<!-- results -->\n).*?(?=<!-- /results -->)", re.DOTALL)


def readme_block(study: Study) -> str:
    results = study.results()
    table = tables.headline(results, LEADING, BENCHMARKS, study.planned_defaults)
    markdown = table.to_markdown(index=False, disable_numparse=True)
    tallies = " ".join([*map(study.verdicts().tally, PAPERS), study.progress()])
    return f"\n{markdown}\n\n{findings.resources(results)}\n\n{fill(tallies, 100)}\n\n"


def update_readme(path: Path, study: Study) -> None:
    """A README without the block, such as a reader's own, is left alone."""
    if path.exists() and b"<!-- results -->" in path.read_bytes():
        write_text(path, BLOCK.sub(lambda _: readme_block(study), path.read_text(encoding="utf-8")))
