"""The recommendation and the contest with the papers, from made-up runs."""

from dataclasses import replace

import numpy as np
from test_analysis import TEMPLATE

from absa_lib.analysis.answers import Answers
from absa_lib.analysis.choices import Choices
from absa_lib.analysis.contest import Contest
from absa_lib.analysis.entries import model_and_variant
from absa_lib.analysis.scores import Result
from absa_lib.analysis.speed import Timings, by_precision
from absa_lib.records.packing import pack

TEST = Answers([0] * 100, range(100))
ARTS = TEST._replace(kinds=[0, 1, 2, 3] * 25)
# Each model's right answers on the test set and on ARTS, and its examples a second.
MADE_UP = {
    "cdt": (80, 40, 2000),
    "ian": (70, 50, 500),
    "roberta": (90, 70, 10),
    "compact/taught": (85, 60, 1000),
    "aoa": (75, 9, 4000),
    "majority": (99, 99, 10**6),
}


def run(entry, seed):
    model, variant = model_and_variant(entry)
    rights = {"test": MADE_UP[entry][0], "arts": MADE_UP[entry][1]}
    record = replace(
        TEMPLATE,
        model=model,
        seed=seed,
        dataset="lap14",
        packed_predictions={
            s: pack(np.array([0] * n + [1] * (100 - n))) for s, n in rights.items()
        },
        confusion={s: [[n, 100 - n, 0], [0] * 3, [0] * 3] for s, n in rights.items()},
        curve={name: [1, 1] for name in ("loss", "test_accuracy", "test_macro_f1")},
    )
    return Result(variant, record)


def choices(datasets=("lap14",), without=("compact/taught",)):
    speeds = {
        entry.partition("/")[0]: {"training": n, "prediction": 4 * n, "lessons": 6000}
        for entry, (*_, n) in MADE_UP.items()
    }
    timings = Timings(dataset="lap14", examples=4000, models=speeds)
    entries = [entry for entry in MADE_UP if entry not in without]
    results = [run(entry, seed) for entry in entries for seed in range(3)]
    answers = dict.fromkeys(datasets, TEST)
    return Choices.of(results, [*entries, "ram"], answers, {"lap14/arts": ARTS}, timings)


def test_the_table_is_ranked_and_leaves_out_the_majority():
    rows = choices().table().drop(columns="Fidelity").to_numpy().tolist()
    assert [row[0] for row in rows] == ["RoBERTa", "CDT", "AOA", "IAN", "RAM"]
    assert rows[0] == ["RoBERTa", "90.0", "70.0", "800", "250.0"]
    assert rows[-1] == ["RAM", *["missing"] * 4]


def test_a_model_that_a_cheaper_one_beats_is_off_the_line():
    assert list(choices().unbeaten("accuracy", "training").index) == ["aoa", "cdt", "roberta"]
    assert list(choices().unbeaten("ars", "prediction").index) == ["aoa", "cdt", "ian", "roberta"]


def test_the_advice_keeps_an_encoder_for_those_who_can_afford_it():
    usual, best, robust, _, lacking = choices().advice().splitlines()
    assert "Start with `cdt`" in usual and "over AOA on the same seeds, +5.0" in usual
    assert "use `roberta`" in best and "CDT on the same seeds, +10.0" in best and "is clear" in best
    assert "try `ian`" in robust and lacking == "Runs are missing for `ram`."


def test_a_taught_model_pays_for_its_teacher_and_is_not_the_default():
    found = choices(without=())
    teacher, labelling, student = 4 * 4000 / 10, 6000 / 40, 2 * (4000 + 6000) / 1000
    assert found.measures.training["compact/taught"] == teacher + labelling + student
    assert found.affordable()[0] == "cdt"
    assert "predict often, try `compact --variant taught`" in found.advice()


def test_ours_meet_the_best_printed_score_and_the_best_rerun():
    contest = Contest(["roberta"], ["ian", "cdt", "ram"], choices().evidence)
    assert [row.title for row in contest.scores().rows] == ["RoBERTa", "CDT"]
    # Lap14's best accuracy is RAG-TCGCN's, and its best macro-F1 is SDTGCN's.
    assert set(contest.scores().printed.values()) == {78.80}
    assert set(contest.scores("macro_f1").printed.values()) == {75.50}
    finding = contest.finding("roberta")
    assert "on 1 of 1 benchmarks, and clearly so on 1 (Lap14 +11.2)" in finding
    assert "macro-F1 is above the best printed on none of 1" in finding
    assert "90.0, against 80.0 for the best rerun, CDT" in finding
    assert contest.finding("compact").count("missing") == 2


def test_the_headline_sets_the_means_side_by_side():
    evidence = choices(without=()).evidence
    assert Contest(["roberta", "compact/taught"], ["ian", "cdt"], evidence).headline() == (
        "Mean `held-out` accuracy is 90.0 for RoBERTa and 85.0 for Compact (taught), against 80.0 "
        "for the best rerun, CDT. The best accuracies that the papers print average 78.8."
    )
    assert "missing" in Contest(["roberta", "compact"], ["cdt"], evidence).headline()
    assert "missing" in Contest(["roberta"], ["ram"], evidence).headline()


def test_seeds_are_parted_by_their_precision():
    results = [
        Result(variant, replace(record, environment={"precision": precision}))
        for (variant, record), precision in (
            (run("cdt", 0), "float32"),
            (run("cdt", 1), "bfloat16"),
            (run("cdt", 2), "bfloat16"),
            (run("ian", 0), "float32"),
        )
    ]
    grid = by_precision(results, ["cdt", "ian"], ["lap14"])
    assert {row.title: grid.values[row, "lap14"] for row in grid.rows} == {
        "CDT, float32": [80],
        "CDT, bfloat16": [80, 80],
        "IAN, float32": [70],
        "IAN, bfloat16": [],
    }


def test_a_model_that_lacks_a_dataset_is_not_recommended():
    assert choices(["lap14", "twitter"]).advice() == "The runs for a recommendation are missing."
