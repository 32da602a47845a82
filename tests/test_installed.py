"""The package installed outside the checkout, and its book in a browser."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import ROOT, snapshot
from playwright.sync_api import sync_playwright

from absa_lib.models import LIBRARY, PAPERS

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert not done.returncode, done.stdout + done.stderr
    return done.stdout


def installed(source, folder):
    """Install into a folder that comes before the checkout, and return a way to run its command."""
    site = folder / "site"
    run(*PIP, "install", *OFFLINE, "--target", site, source)
    (folder / "no-data").mkdir()
    variables = os.environ | {
        "PYTHONPATH": str(site),
        "ABSA_DATA_DIR": str(folder / "no-data"),
        "ABSA_CACHE_DIR": str(folder / "cache"),
    }
    where = "import absa_lib; print(absa_lib.__file__)"
    assert run(sys.executable, "-c", where, env=variables, cwd=folder).startswith(str(site))
    return lambda *arguments, cwd=folder: run(site / "bin/absa", *arguments, env=variables, cwd=cwd)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """From a wheel, with no benchmark and a cold cache."""
    folder = tmp_path_factory.mktemp("wheel")
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT)
    absa = installed(*folder.glob("*.whl"), folder)
    absa("init", "project")
    project = folder / "project"
    before = snapshot(project / "results/runs")
    absa("study", cwd=project)
    assert snapshot(project / "results/runs") == before | {".lock": b""}
    assert not (project / "experiments").exists()
    return project


def test_a_git_url_lays_out_the_files_of_the_checkout(tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".git", ".conda", "_build", ".*e"))
    shutil.copy(ROOT / ".gitignore", clone)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "All"]):
        run(*git, *command, cwd=clone)
    installed(f"git+{clone.as_uri()}", tmp_path)("init", "project")
    tracked = run("git", "ls-files", "book", "notebooks", "results", "_config.yml", cwd=clone)
    assert snapshot(tmp_path / "project") == {n: (clone / n).read_bytes() for n in tracked.split()}


def test_init_overwrites_nothing(absa, tmp_path):
    (tmp_path / "_config.yml").write_text("mine")
    assert "already has _config.yml" in absa("init .", fails=True)
    assert snapshot(tmp_path) == {"_config.yml": b"mine"}


def test_every_page_renders_offline(book):
    pages = {path.stem: path for path in (book / "_build/html/executed").rglob("*.html")}
    chapters = {path.stem for path in (ROOT / "notebooks").glob("*.ipynb")} - {"model"}
    assert set(pages) == chapters | set(LIBRARY) - set(PAPERS)
    prose = [path.stem for path in (ROOT / "book").glob("*.md")]
    pages |= {name: book / f"_build/html/{name}.html" for name in prose}
    names = ("chromium", "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    without_figures = ("overview", "speed", "add_a_model")
    outside, text = [], {}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.route("http*://**/*", lambda route: (outside.append(route.request.url), route.abort()))
        for name, path in pages.items():
            page.goto(path.as_uri())
            if equations := page.locator("article .math").count():
                page.evaluate("MathJax.startup.promise")
            assert page.locator("article mjx-container").count() == equations, name
            assert page.locator("[data-mjx-error]").count() == 0, name
            images = page.eval_on_selector_all("article img", "all => all.map(i => i.naturalWidth)")
            assert all(images) and (images or name in (*prose, *without_figures)), name
            too_wide = (
                "all => all.filter(t => t.offsetWidth > t.parentElement.offsetWidth + 1).length"
            )
            assert page.eval_on_selector_all("article table", too_wide) == 0, name
            text[name] = page.inner_text("article")
    assert not outside
    assert "class Aggregation" in text["sdtgcn"] and "78.64" in text["sdtgcn"]
    assert "Prediction" in text["quickstart"] and "not a benchmark" in text["quickstart"]
    assert not [name for name in text if "nan" in text[name].lower().split()]

    assert "class Trilinear" in text["mgan"] and "approximation" in text["agcn"]
    assert text["dgedt"].count("We found one cause") == 1 and "def trade" in text["dgedt"]
    assert "We found no fault of ours" in text["sdtgcn"]
    assert "DualGCN (tree)" in text["comparison"] and "sdtgcn-table-4.tex" in text["comparison"]
    verdicts = pd.read_csv(book / "results/claims.csv")
    assert all(claim in text["verdicts"] for claim in verdicts.claim)
    assert all(c in text["overview"] for c in verdicts.claim[verdicts.verdict == "contradicted"])
    assert "Nearby" in text["add_a_model"] and "missing" not in text["add_a_model"]
    assert "worse" in text["compare_on_my_data"] and "battery" in text["summarise_my_reviews"]
