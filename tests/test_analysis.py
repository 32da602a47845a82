"""Summaries, the rule for readings, and the sentences that hold numbers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from absa_lib.analysis import comparison, findings, tables
from absa_lib.analysis.intervals import t_interval
from absa_lib.analysis.published import main_table, published_scores
from absa_lib.analysis.readings import Reading, Search
from absa_lib.analysis.scores import Result, collapse_warnings
from absa_lib.models import FLOORS, LIBRARY, PAPERS
from absa_lib.records.record import Record
from absa_lib.study.summary import summary_text

TEMPLATE = Record.from_line(Path(__file__).with_name("record_format_1.jsonl").read_text())


def scoring(percent):
    """A confusion matrix whose accuracy and macro-F1 are both this."""
    right, wrong = percent, 100 - percent
    return [[right, wrong, 0], [0, right, wrong], [wrong, 0, right]]


def result(seed, test=70, validation=70, variant="default", dataset="lap14"):
    record = replace(
        TEMPLATE,
        dataset=dataset,
        seed=seed,
        confusion={"test": scoring(test), "validation": scoring(validation)},
        curve={"test_accuracy": [test, test + 2], "test_macro_f1": [test, test + 1]},
    )
    return Result(variant, record)


RESULTS = [result(0, 70), result(1, 71), result(2, 72), result(0, 80, dataset="rest14")]


def test_summary():
    assert summary_text(RESULTS).splitlines() == [
        "model,variant,dataset,protocol,seeds,accuracy,accuracy_sd,macro_f1,macro_f1_sd",
        "asgcn,default,lap14,held-out,3,71.00,1.00,71.00,1.00",
        "asgcn,default,lap14,test-picked,3,73.00,1.00,72.00,1.00",
        "asgcn,default,rest14,held-out,1,80.00,,80.00,",
        "asgcn,default,rest14,test-picked,1,82.00,,81.00,",
    ]


def test_the_interval_is_students():
    values = [1.0, 2.5, 2.0, 4.0]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert t_interval(values) == pytest.approx((np.mean(values), *expected))
    assert t_interval([3.0]) == (3, -np.inf, np.inf)


def test_published_scores():
    assert published_scores("sdtgcn", "lap14") == (78.64, 75.50)
    assert published_scores("rag-tcgcn", "twitter", "common") == (74.45, 73.39)
    assert published_scores("rag-tcgcn", "rest15") is None
    assert published_scores("sdtgcn", "lap14", "most_epochs=1") is None


def test_the_library_has_every_row_of_both_main_tables():
    (four, five_sets), (five, three_sets) = map(main_table, PAPERS)
    assert (len(four), len(five), len(five_sets), len(three_sets)) == (18, 12, 5, 3)
    assert len({*four, *five} - set(PAPERS)) == 22
    assert {*four, *five, *FLOORS} <= set(LIBRARY)
    assert published_scores("asgcn", "lap14", paper="rag-tcgcn") == (75.55, 71.05)
    assert published_scores("ram", "lap14", paper="sdtgcn") is None


def test_a_rebuilt_table_and_its_exports():
    table = comparison.rebuilt(RESULTS, "sdtgcn", ["asgcn", "ram"], ["lap14", "rest14", "twitter"])
    assert comparison.laid_out(table, "accuracy").to_numpy().tolist() == [
        ["ASGCN", "authors' code", "published", "", "75.55", "80.77", "72.15"],
        ["", "", "test-picked", "0 to 3", "73.0 ± 2.5", "82.0", "missing"],
        ["", "", "held-out", "0 to 3", "71.0 ± 2.5", "80.0", "missing"],
    ]
    csv, latex = comparison.exports(table, "sdtgcn").values()
    assert "asgcn,authors' code,held-out,lap14,accuracy,3,71.00,68.52,73.48" in csv
    assert "asgcn,authors' code,held-out,twitter,accuracy,0,,," in csv
    assert r"held-out & 0 to 3 & 71.0 $\pm$ 2.5 & 80.0 & missing" in latex
    assert "for a ranking are missing" in comparison.leaders(RESULTS, ["asgcn"], {"twitter": None})


@pytest.mark.parametrize(("rest14", "flagged"), [(75, True), (76, False)])
def test_far_short_means_over_3_points_on_most_datasets(rest14, flagged):
    # Printed: 75.55, 80.77 and 72.15. Here `test-picked` is 2 above `held-out`.
    scores = {"lap14": 60, "rest14": rest14, "twitter": 70}
    results = [result(0, score, dataset=dataset) for dataset, score in scores.items()]
    assert bool(comparison.shortfall(results, "asgcn", list(scores))) == flagged


def test_a_run_not_made_shows_as_missing():
    table = tables.headline(RESULTS, ["asgcn"], ["lap14", "twitter"])
    assert table.iloc[1].tolist() == ["", "held-out", "3", "71.0 / 71.0", "missing"]
    rows = tables.comparison(RESULTS, "asgcn", ["lap14", "twitter"]).to_numpy().tolist()
    assert rows[1][:5] == ["", "held-out", "3", "71.0 ± 2.5", "-4.5"]
    assert rows[-2] == ["", "held-out", "0", "missing", "", "missing", ""]
    table = tables.headline(
        [], ["asgcn"], ["lap14", "twitter"], {("asgcn", "lap14", "as-published")}
    )
    assert table.iloc[-1].tolist() == ["", "as-published", "0", "missing", tables.NONE]


def test_prose_follows_the_records():
    # Printed: 75.55 and 80.77. One run on Rest14 gives no interval.
    sentence = findings.reproduction(RESULTS, "asgcn")
    for part in ("2.7 points below", "Lap14 and Rest14", "on 1 of those 2", "0.7 points below"):
        assert part in sentence
    assert "4.5 points above" in findings.reproduction([result(0, 80)], "asgcn")
    assert "missing" in findings.authors_protocol(RESULTS, "asgcn")


def test_a_collapse_is_flagged_with_the_majority_score():
    always_positive = replace(TEMPLATE, confusion={"test": [[0, 0, 5], [0, 0, 2], [0, 0, 3]]})
    (warning,) = collapse_warnings([*RESULTS, Result("default", always_positive)])
    assert "scores 30.0; the majority class scores 50.0" in warning


READINGS = {
    "steady": Reading("Steady", {"a": 1}),
    "better": Reading("Better", {"a": 2}),
    "noisy": Reading("Noisy", {"b": 1}),
    "flatters-test": Reading("Flatters the test set", {"c": 1}),
    "unfinished": Reading("Unfinished", {"d": 1}),
}


def test_a_reading_is_adopted_only_for_a_clear_paired_gain_on_validation_data():
    validation = {
        "closest": [50, 60, 70, 80],
        "steady": [51, 61, 72, 81],
        "better": [53, 63, 74, 83],
        "noisy": [69, 55, 85, 78],
        "flatters-test": [50, 60, 70, 80],
        "unfinished": [60, 70, 80],
    }
    results = [
        result(seed, 99 if name == "flatters-test" else 70, score, name)
        for name, scores in validation.items()
        for seed, score in enumerate(scores)
    ]
    search = Search.of(READINGS, [("lap14", seed) for seed in range(4)], results)
    assert search.gain("steady").low > 0
    assert (search.winners(), search.adopted()) == (["better"], {"a": 2})
    assert "missing" in findings.chosen_reading(search)
    undecided = Search({"noisy": READINGS["noisy"]}, search.scores[["closest", "noisy"]])
    assert "none clearly beats" in findings.chosen_reading(undecided)
    assert "*Noisy*, at +6.8 points" in findings.chosen_reading(undecided)
    assert tables.readings(search).iloc[-1].tolist() == ["Unfinished", "missing", "missing", ""]
