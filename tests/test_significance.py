"""The paired interval, against known tests and in simulation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from test_analysis import TEMPLATE

from absa_lib.analysis.answers import Answers
from absa_lib.analysis.comparison import leaders
from absa_lib.analysis.scores import Result
from absa_lib.analysis.significance import Effect, against, holm
from absa_lib.records.packing import pack


def test_with_one_source_of_variance_it_is_students_test():
    values = np.array([1.0, 2.5, 2.0, 4.0, -1.0])
    expected = stats.ttest_1samp(values, 0).pvalue
    assert Effect.paired(np.tile(values, (3, 1)), range(5)).p_value == pytest.approx(expected)
    assert Effect.paired(np.tile(values, (9, 1)).T, range(9)).p_value == pytest.approx(expected)


def test_copies_of_a_sentence_add_no_certainty():
    gains = np.random.default_rng(0).normal(size=(3, 30))
    copied = Effect.paired(np.tile(gains, 4), list(range(30)) * 4)
    assert copied.half_width() == pytest.approx(Effect.paired(gains, range(30)).half_width())


@pytest.mark.parametrize("seeds", [3, 20])
@pytest.mark.parametrize("seed_sd", [0.0, 0.1, 0.3])
def test_equal_models_seldom_differ_and_unequal_ones_often_do(seeds, seed_sd):
    """Each model finds its own sentences easy, and each seed has its own skill."""
    rng, sentences = np.random.default_rng(0), np.arange(400) // 2

    def right(skill, shared):
        ease = (shared + 0.7 * rng.normal(size=200))[sentences]
        luck = seed_sd * rng.normal(size=(seeds, 1)) + rng.normal(size=(seeds, 400))
        return 100.0 * (skill + ease + luck > 0)

    def rejected(gain, trials):
        shares = (rng.normal(size=200) for _ in range(trials))
        effects = [Effect.paired(right(1 + gain, s) - right(1, s), sentences) for s in shares]
        return np.mean([effect.p_value < 0.05 for effect in effects])

    assert rejected(0, 1000) < 0.065  # 5%, and twice the simulation's own error
    assert rejected(1.5, 100) > 0.6


def test_holm():
    assert holm({"a": 0.01, "b": 0.04, "c": 0.03}) == pytest.approx(
        {"a": 0.03, "c": 0.06, "b": 0.06}
    )


def test_the_table_pairs_seeds_and_shows_what_is_missing():
    def run(model, seed, right):
        packed = {"test": pack(np.array([0] * right + [1] * (100 - right)))}
        confusion = {"test": [[right, 100 - right, 0], [0] * 3, [0] * 3]}
        changes = {"packed_predictions": packed, "confusion": confusion, "dataset": "lap14"}
        return Result("default", replace(TEMPLATE, model=model, seed=seed, **changes))

    rights = {"asgcn": [60, 61, 62], "cdt": [90, 91, 92, 0], "ian": [62, 58, 62], "aoa": [99]}
    results = [run(m, seed, n) for m, ns in rights.items() for seed, n in enumerate(ns)]
    answers = {"lap14": Answers([0] * 100, range(100))}
    table = against(results, list(rights), "asgcn", answers)
    assert table.Model.tolist() == ["CDT", "IAN", "AOA"]
    assert table.Verdict.tolist() == ["better", "no clear difference", ""]
    assert [cell.split()[0] for cell in table.iloc[:, 2]] == ["+30.0", "-0.3", "missing"]
    text = leaders([*results, run("sdtgcn", 0, 50)], [*rights, "sdtgcn", "ram"], answers)
    assert "AOA at 99.0, CDT at 68.2 and ASGCN at 61.0. SDTGCN is number 5, at 50.0." in text
    assert "Of the 2 tested against ASGCN, 1 is clearly better and none is clearly worse." in text
    assert text.endswith("1 to 4. Runs are missing for 1 more.")
