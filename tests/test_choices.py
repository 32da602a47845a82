"""The recommendation, from made-up runs."""

from dataclasses import replace

import numpy as np
from test_analysis import TEMPLATE

from absa_lib.analysis.answers import Answers
from absa_lib.analysis.choices import Choices
from absa_lib.analysis.scores import Result
from absa_lib.analysis.speed import Timings
from absa_lib.records.packing import pack

TEST = Answers([0] * 100, range(100))
ARTS = TEST._replace(kinds=[0, 1, 2, 3] * 25)
# Each model's right answers on the test set and on ARTS, and its examples a second.
MADE_UP = {
    "cdt": (80, 40, 2000),
    "ian": (70, 50, 500),
    "roberta": (90, 70, 10),
    "aoa": (75, 9, 4000),
    "majority": (99, 99, 10**6),
}


def run(model, seed):
    rights = {"test": MADE_UP[model][0], "arts": MADE_UP[model][1]}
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
    return Result("default", record)


def choices(datasets=("lap14",)):
    speeds = {m: {"training": n, "prediction": 4 * n} for m, (*_, n) in MADE_UP.items()}
    timings = Timings(dataset="lap14", examples=4000, models=speeds)
    results = [run(model, seed) for model in MADE_UP for seed in range(3)]
    answers = dict.fromkeys(datasets, TEST)
    return Choices.of(results, [*MADE_UP, "ram"], answers, {"lap14/arts": ARTS}, timings)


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
    assert "Start with `cdt`" in usual and "over `aoa` on the same seeds, +5.0" in usual
    assert (
        "use `roberta`" in best and "`cdt` on the same seeds, +10.0" in best and "is clear" in best
    )
    assert "try `ian`" in robust and lacking == "Runs are missing for `ram`."


def test_a_model_that_lacks_a_dataset_is_not_recommended():
    assert choices(["lap14", "twitter"]).advice() == "The runs for a recommendation are missing."
