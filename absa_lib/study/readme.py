"""The README's table of results, which is generated from the study's records."""

import re
from pathlib import Path
from textwrap import fill

from absa_lib.analysis import findings, tables
from absa_lib.analysis.contest import Contest
from absa_lib.analysis.entries import OUR_ENTRIES
from absa_lib.analysis.significance import Evidence
from absa_lib.data.catalogue import BENCHMARKS
from absa_lib.files import write_text
from absa_lib.models import LEADING, LIBRARY, PAPERS
from absa_lib.study.study import Study

BLOCK = re.compile(r"(?<=<!-- results -->\n).*?(?=<!-- /results -->)", re.DOTALL)


def readme_block(study: Study) -> str:
    results = study.results()
    table = tables.headline(results, LEADING, BENCHMARKS, study.planned_defaults)
    markdown = table.to_markdown(index=False, disable_numparse=True)
    tallies = " ".join([*map(study.verdicts().tally, PAPERS), study.progress()])
    stored = study.answers()
    evidence = Evidence(results, {name: stored.get(name) for name in BENCHMARKS})
    ours = f"**What to use instead.** {Contest(OUR_ENTRIES, LIBRARY, evidence).headline()}"
    parts = [markdown, findings.resources(results), fill(tallies, 100), fill(ours, 100)]
    return "\n" + "".join(f"{part}\n\n" for part in parts)


def update_readme(path: Path, study: Study) -> None:
    """A README without the block, such as a reader's own, is left alone."""
    if path.exists() and b"<!-- results -->" in path.read_bytes():
        write_text(path, BLOCK.sub(lambda _: readme_block(study), path.read_text(encoding="utf-8")))
