"""The notebooks through papermill."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from helpers import ROOT, snapshot

from absa_lib.errors import AbsaError
from absa_lib.records.store import Store
from absa_lib.study.book import execute
from absa_lib.study.display import show_table
from absa_lib.study.parameters import check_parameters

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
BIN = Path(sys.executable).parent


def copy_checkout(folder):
    for name in ("book", "notebooks", "results"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("executed"))
    for name in ("_config.yml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


def start(checkout, *command):
    """Start a command as a user would who has no benchmarks and a cold cache."""
    (checkout / "no-data").mkdir(exist_ok=True)
    variables = {
        "ABSA_DATA_DIR": str(checkout / "no-data"),
        "ABSA_CACHE_DIR": str(checkout / "cache"),
        "JUPYTER_PREFER_ENV_PATH": "1",
    }
    return subprocess.Popen(
        [BIN / command[0], *command[1:]],
        cwd=checkout,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def papermill(checkout, notebook, **parameters):
    options = [str(part) for pair in parameters.items() for part in ("-p", *pair)]
    paths = (f"notebooks/{notebook}.ipynb", f"{notebook}-out.ipynb")
    return start(checkout, "papermill", *paths, *options)


def finish(process, fails=False):
    output, _ = process.communicate(timeout=600)
    assert bool(process.returncode) == fails, output
    return output


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_and_checks_its_parameters(path):
    parameters, first, *rest = [c for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
    assert "parameters" in parameters.metadata.tags
    if path.stem not in ("speed", "verdicts"):  # these show a whole study
        assert "dataset = " in parameters.source and "seeds = " in parameters.source
    assert "start(globals())" in first.source
    assert not any(cell.outputs or cell.execution_count for cell in (parameters, first, *rest))


def test_two_notebooks_at_once_on_a_cold_cache_keep_out_of_the_study(checkout):
    before = snapshot(checkout / "results")
    options = {"dataset": "sample", "seeds": 1, "epochs": 1, "settings": "{depth: 3}"}
    for process in [papermill(checkout, name, **options) for name in ("sdtgcn", "rag_tcgcn")]:
        finish(process)
    records = list(Store(checkout / "experiments"))
    assert [(r.model, r.settings["depth"], r.epoch) for r in records] == [
        ("rag-tcgcn", 3, 1),
        ("sdtgcn", 3, 1),
    ]
    assert snapshot(checkout / "results") == before


def test_a_notebook_reuses_the_studys_runs_with_no_data(checkout):
    finish(papermill(checkout, "sdtgcn", dataset="lap14", seeds=3))
    assert "78.64" in (checkout / "sdtgcn-out.ipynb").read_text()
    assert not (checkout / "experiments").exists()


def test_notebooks_take_a_readers_files(checkout):
    rows = pd.read_csv(ROOT / "absa_lib/data/sample.csv").query("label != 'neutral'")[:80]
    rows = rows.assign(label=(rows.label == "positive").astype(int), text=rows.text + " <b>$1 $2")
    rows.rename(columns={"text": "Said"}).to_excel(checkout / "my, data.xlsx", index=False)
    rows.assign(label=rows.label * 2 - 1).to_csv(checkout / "plain.csv", index=False)
    own = {"columns": "{text: Said}", "epochs": 1}
    processes = [
        papermill(
            checkout,
            "compare_on_my_data",
            **own,
            dataset="my, data.xlsx",
            labels="0=negative,1=positive",
            models="memnet,majority",
        ),
        papermill(
            checkout,
            "summarise_my_reviews",
            **own,
            dataset="plain.csv",
            reviews="my, data.xlsx",
            aspects="",
        ),
        papermill(checkout, "sdtgcn", dataset="plain.csv", seeds=1, epochs=1),
    ]
    for process in processes:
        finish(process)
    summary = pd.read_csv(checkout / "experiments/summary.csv").query("protocol == 'held-out'")
    assert summary[["model", "dataset", "seeds"]].to_numpy().tolist() == [
        ["compact", "plain.csv", 1],
        ["majority", "my-data.xlsx", 3],
        ["memnet", "my-data.xlsx", 3],
        ["sdtgcn", "plain.csv", 1],
    ]
    shown = (checkout / "summarise_my_reviews-out.ipynb").read_text()
    assert "&lt;" in shown and "<b>$1" not in shown


def test_a_mistyped_parameter_fails_before_training(checkout):
    output = finish(papermill(checkout, "sdtgcn", dataset="sample", epoch=1), fails=True)
    assert "Unknown parameter 'epoch'. Did you mean 'epochs'?" in output
    assert not (checkout / "experiments").exists()


def injected(**values):
    cells = ['train = True\nseeds: int = 3\ntext = "a"\nsettings = {}', "# Parameters\n", ""]
    cells[1] += "\n".join(f"{name} = {value!r}" for name, value in values.items())
    namespace = {"In": cells, **values}
    check_parameters(namespace)
    return {name: namespace[name] for name in values}


def test_parameters_take_their_defaults_types():
    typed = injected(train="false", text=2027, settings="{depth: 2}")
    assert typed == {"train": False, "text": "2027", "settings": {"depth": 2}}
    for wrong in ({"seeds": "three"}, {"seeds": 1.5}, {"train": "maybe"}, {"settings": "{a"}):
        with pytest.raises(AbsaError, match="must be of type"):
            injected(**wrong)


def test_a_failing_cell_is_named(tmp_path):
    notebook = nbformat.read(NOTEBOOKS[0], 4)
    notebook.cells = [nbformat.v4.new_code_cell(source) for source in ("1", "1 / 0")]
    nbformat.write(notebook, tmp_path / "broken.ipynb")
    with pytest.raises(AbsaError, match=r"broken\.ipynb failed at In \[2\]: ZeroDivisionError"):
        execute(tmp_path / "broken.ipynb", tmp_path / "out.ipynb", {}, tmp_path)


def test_a_readers_text_stays_text_in_a_table(monkeypatch):
    shown = []
    monkeypatch.setattr("absa_lib.study.display.display", shown.append)
    show_table(pd.DataFrame({"Aspect": ["<script>"]}))
    assert "&lt;script&gt;" in shown[0].data


def test_a_study_with_no_runs_shows_them_as_missing(checkout):
    (checkout / "empty").mkdir()
    shutil.copy(checkout / "results/plan.toml", checkout / "empty")
    # In turn, since kernels that start together can pick the same port.
    for name in ("sdtgcn", "data_statistics", "comparison", "model", "speed"):
        options = {} if name == "speed" else {"train": "false"}
        finish(papermill(checkout, name, results="empty", **options))
        cells = nbformat.read(checkout / f"{name}-out.ipynb", 4).cells
        assert "missing" in str([cell.get("outputs") for cell in cells])


def test_a_warning_fails_the_build(checkout):
    shutil.rmtree(checkout / "notebooks")  # so the table of contents names pages that are absent
    (checkout / "book/_toc.yml").write_text(
        "format: jb-book\nroot: methods\nchapters:\n- file: gone\n"
    )
    assert "did not build cleanly" in finish(start(checkout, "absa", "study"), fails=True)
