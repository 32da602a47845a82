"""The experiments' notebooks with no runs at all, and on data that the study does not have."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import ROOT, tiny_encoder

CHAPTERS = ["ablations", "depth", "case_studies", "published_points", "structure", "robustness"]
CHAPTERS += ["detectable", "parsers", "doing_better", "what_to_use"]

# One process runs them all, since a kernel for each would spend its time starting.
RUNNER = """
import json, sys, nbformat
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

shell, shown = InteractiveShell.instance(), {}
shell.run_line_magic = lambda *_: None
for name, parameters in json.loads(sys.argv[1]).items():
    shell.reset()
    with capture_output() as captured:
        for cell in nbformat.read(name, 4).cells:
            if cell.cell_type == "code":
                shell.run_cell(cell.source).raise_error()
                shell.user_ns.update(parameters if "parameters" in cell.metadata.tags else {})
    shown[name] = " ".join(str(output.data) for output in captured.outputs)
print(json.dumps(list(shown.values())))
"""


def shown_by(names, folder, **parameters):
    wanted = {str(ROOT / f"notebooks/{name}.ipynb"): parameters for name in names}
    command = [sys.executable, "-c", RUNNER, json.dumps(wanted)]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert not done.returncode, done.stderr
    return dict(zip(names, json.loads(done.stdout.splitlines()[-1]), strict=True))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("ABSA_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # workers start more slowly than these train
    (tmp_path / "results").mkdir()
    for name in ("plan.toml", "claims.toml"):
        shutil.copy(ROOT / "results" / name, tmp_path / "results")
    return tmp_path


def test_with_no_runs_they_are_shown_as_missing(project):
    names = [*CHAPTERS, "overview", "main_results", "verdicts"]
    shown = shown_by(names, project, train=False)
    assert "Verdicts may change" in shown["verdicts"]
    for name, text in shown.items():
        assert "missing" in text and " nan" not in text and "±" not in text, name


def test_on_a_readers_file_they_train_what_they_need(project):
    pd.read_csv(ROOT / "absa_lib/data/sample.csv")[:60].to_csv(
        project / "My, data.csv", index=False
    )
    options = {"dataset": "My, data.csv", "seeds": 2, "epochs": 1, "deepest": 2, "models": "memnet"}
    shown = shown_by(CHAPTERS, project, encoder=tiny_encoder(), **options)
    for name in ("ablations", "depth", "structure", "doing_better"):
        assert "Gains in accuracy" in shown[name], name
    assert "of 2 right" in shown["case_studies"] and "must differ by" in shown["detectable"]
    assert "as-published" in shown["published_points"] and "Negation" in shown["robustness"]
    assert "Start with `memnet`" in shown["what_to_use"]
    assert not (project / "results/runs").exists()
