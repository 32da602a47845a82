"""The committed results agree with the code, the plan and the README."""

import ast

import numpy as np
import papermill
import pytest
from helpers import ROOT

from absa_lib.analysis import comparison
from absa_lib.analysis.answers import Answers
from absa_lib.analysis.calibration import LUCKS, error_rates
from absa_lib.analysis.claims import read_claims
from absa_lib.analysis.entries import OUR_ENTRIES, model_and_variant
from absa_lib.analysis.published import published_scores
from absa_lib.analysis.scores import collapse_warnings, summarise, where
from absa_lib.data.catalogue import BENCHMARKS, PUBLIC
from absa_lib.models import LIBRARY, MODELS
from absa_lib.models.base import Fidelity
from absa_lib.study import chapters
from absa_lib.study.lab import Lab
from absa_lib.study.readme import readme_block
from absa_lib.study.study import Study
from absa_lib.study.summary import summary_text
from absa_lib.text.prepare import prepare
from absa_lib.training.metrics import confusion

STUDY = Study(ROOT / "results")
FLOORS = {
    (f"{cell.setup.model.name}/{cell.variant}".removesuffix("/default"), cell.dataset): e.floor
    for e in sorted(STUDY.plan, key=lambda experiment: experiment.floor)
    for cell in e.cells()
    if cell.protocol == "held-out"
}


def test_the_generated_files_are_current():
    results = STUDY.results()
    assert (ROOT / "results/summary.csv").read_text() == summary_text(results), "Run `make book`."
    for name, text in STUDY.tables().items():
        assert (ROOT / "results" / name).read_text() == text, "Run `make book`."
    assert readme_block(STUDY) in (ROOT / "README.md").read_text(), "Run `make book`."


def test_every_stored_record_is_a_current_run_of_the_plan():
    current = {id(record) for _, record in STUDY.results(STUDY.plan)}
    assert not [r.to_line()[:100] for r in STUDY.store if id(r) not in current]


@pytest.mark.parametrize("model", ["sdtgcn", "rag-tcgcn"])
def test_the_default_reading_is_the_one_that_validation_chose(model):
    search = Lab(train=False, results=str(STUDY.folder)).search(model)
    assert search.complete
    assert MODELS[model].adopted == search.adopted()


@pytest.mark.parametrize("dataset", ["lap14", "rest14"])
def test_the_yardstick_reaches_its_printed_accuracy(dataset):
    summary = summarise(STUDY.results())
    (row,) = where(summary, model="asgcn", dataset=dataset, protocol="as-published").itertuples()
    assert row.seeds >= 3
    assert row.accuracy >= published_scores("asgcn", dataset).accuracy - 1.5


def test_a_model_far_under_its_printed_scores_says_what_was_found():
    table = comparison.estimates(Lab(train=False).compare(LIBRARY), LIBRARY, BENCHMARKS)
    assert [name for name in comparison.far_short(table) if not MODELS[name].investigation] == []


@pytest.mark.parametrize(
    ("notebook", "parameter"), [("compare_on_my_data", "models"), ("summarise_my_reviews", "model")]
)
def test_the_own_data_notebooks_start_from_the_recommended_model(notebook, parameter):
    lab, models = Lab(train=False), [*LIBRARY, *OUR_ENTRIES]
    recommended = chapters.choices(lab, chapters.entries(lab, models), models).affordable()[0]
    default = papermill.inspect_notebook(ROOT / f"notebooks/{notebook}.ipynb")[parameter]["default"]
    assert ast.literal_eval(default).split(",")[0] == recommended


def test_every_claim_has_its_runs_in_the_plan_and_names_no_approximation():
    claims = read_claims(STUDY.folder)
    assert len(claims) >= 15
    for claim in claims:
        for entry in (*claim.better, *claim.rivals):
            assert MODELS[model_and_variant(entry)[0]].fidelity != Fidelity.APPROXIMATION
            assert all(FLOORS[entry, dataset] >= 2 for dataset in claim.datasets), entry


@pytest.mark.parametrize("luck", LUCKS.values())
def test_the_verdicts_hold_their_error_rate_at_the_plans_floors(luck):
    sentences = np.arange(120) // 2
    designs = [
        [(min(FLOORS[e, d] for e in (*c.better, *c.rivals)), sentences) for d in c.datasets]
        for c in read_claims(STUDY.folder)
    ]
    rates = error_rates(designs, luck, studies=300)
    assert 0.005 < rates.alone < 0.055
    assert rates.corrected < 0.075  # 5%, and twice the simulation's own error


def test_no_run_collapsed():
    assert not collapse_warnings(STUDY.results())


def test_5000_such_records_take_under_20_mb():
    sizes = [len(record.to_line()) + 1 for record in STUDY.store]
    assert 5000 * sum(sizes) / len(sizes) < 20e6


@pytest.mark.benchmarks
@pytest.mark.parametrize("name", PUBLIC)
def test_stored_predictions_give_the_stored_scores(name):
    dataset = prepare(name)
    records = [record for record in STUDY.store if record.dataset == name]
    assert records or name not in BENCHMARKS
    assert STUDY.answers()[name] == Answers.of(dataset.splits["test"])
    for record in records:
        splits = dataset.splits | {"validation": dataset.hold_out(record.seed)[1]}
        for split, counts in record.confusion.items():
            assert confusion(splits[split].labels, record.predictions(split)).tolist() == counts


def test_imports_run_one_way():
    order = "errors files data text graphs batching models training records predicting analysis"
    order += " study cli"
    rank = {name: place for place, name in enumerate(order.split())}
    for path in (ROOT / "absa_lib").glob("*/**/*.py"):
        package = path.relative_to(ROOT / "absa_lib").parts[0]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("absa_lib."):
                assert rank[node.module.split(".")[1]] <= rank[package], path
