"""Verdicts, and the analyses of each experiment, on runs whose answers are known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT
from test_analysis import TEMPLATE

from absa_lib.analysis import cases, robustness
from absa_lib.analysis.answers import Answers, arts_of
from absa_lib.analysis.claims import Claim, Verdicts, rule
from absa_lib.analysis.entries import model_and_variant
from absa_lib.analysis.intervals import Interval
from absa_lib.analysis.power import Power, printed_margin
from absa_lib.analysis.scores import Result
from absa_lib.analysis.significance import Evidence
from absa_lib.analysis.variants import Variants
from absa_lib.analysis.waterfall import account, on_own_edition, waterfall
from absa_lib.data.examples import LABELS
from absa_lib.data.sources import fetch
from absa_lib.records.packing import pack
from absa_lib.study.study import Study

SIZE = 1000
ANSWERS = {"lap14": Answers([0] * SIZE, range(SIZE))}


def run(entry, seed, percent, **changes):
    """A run on Lap14 that gets the first examples right."""
    model, variant = model_and_variant(entry)
    right = round(percent * SIZE / 100)
    fields = {
        "model": model,
        "seed": seed,
        "dataset": "lap14",
        "packed_predictions": {"test": pack(np.array([0] * right + [1] * (SIZE - right)))},
        "confusion": {"test": [[right, SIZE - right, 0], [0] * 3, [0] * 3]},
    }
    return Result(variant, replace(TEMPLATE, **fields | changes))


def runs(percents):
    return [
        run(entry, seed, percent + 0.1 * (seed % 3))
        for entry, percent in percents.items()
        for seed in range(9)
    ]


def claim(better, worse):
    return Claim(better, "sdtgcn", "Table 4", f"{better} wins", [better], worse, ["lap14"])


@pytest.mark.parametrize(
    ("low", "high", "claimed", "verdict"),
    [
        (0.1, 2, 1, "supported"),
        (0.1, 0.5, 1, "supported"),
        (-1, 0.9, 1, "contradicted"),
        (-1, 1.1, 1, "inconclusive"),
        (-1, 0.1, None, "inconclusive"),
        (-1, -0.1, None, "contradicted"),
    ],
)
def test_the_rule(low, high, claimed, verdict):
    assert rule(Interval((low + high) / 2, low, high), claimed) == verdict


def test_verdicts_come_from_the_runs_and_the_printed_tables():
    results = runs({"sdtgcn": 70, "asgcn": 70.2, "ian": 60, "aoa": 64, "sdtgcn/no-s": 70.1})
    claims = [
        claim("sdtgcn", worse)
        for worse in (["printed"], ["asgcn"], ["ian", "aoa"], ["sdtgcn/no-s"], ["cdt"])
    ]
    assert [c.claimed for c in claims[:2]] == [0, pytest.approx(78.64 - 75.55)]
    assert claims[3].claimed is None
    unprinted = replace(claim("sdtgcn", ["ian", "atae-lstm"]), datasets=["twitter"])
    assert unprinted.claimed == pytest.approx(76.25 - 72.50)
    verdicts = Verdicts.of(claims, Evidence(results, ANSWERS))
    header, *rows = (line.split(",") for line in verdicts.to_csv().splitlines())
    assert header == ["paper", "claim", "effect", "ci_low", "ci_high", "verdict"]
    assert [(row[2], row[5]) for row in rows] == [
        ("-8.54", "contradicted"),
        ("-0.20", "contradicted"),
        ("8.00", "supported"),
        ("-0.10", "inconclusive"),
        ("", "missing"),
    ]
    assert verdicts.tally("sdtgcn") == (
        "Of SDTGCN's 5 claims, 1 is supported, 2 are contradicted and 1 is inconclusive. "
        "Runs are missing for 1."
    )
    (alone,) = Verdicts.of(claims[2:3], Evidence(results, ANSWERS))
    assert verdicts[2].interval.low < alone.interval.low  # more claims, wider intervals


def test_a_verdict_uses_only_held_out_runs_and_seeds_that_both_sides_have():
    results = [
        *runs({"sdtgcn": 70}),
        *(run("asgcn", seed, 60 + 0.1 * seed) for seed in (0, 1, 20)),
        run("asgcn", 2, 99, protocol="as-published"),
    ]
    (verdict,) = Verdicts.of([claim("sdtgcn", ["asgcn"])], Evidence(results, ANSWERS))
    assert (verdict.seeds, verdict.effect.mean) == ([2], pytest.approx(10))


def test_variants_are_tested_on_the_datasets_that_have_their_runs():
    results = runs({"sdtgcn": 70, "sdtgcn/no-s": 60, "sdtgcn/no-p": 70.1})
    evidence = Evidence(results, ANSWERS | {"rest14": ANSWERS["lap14"]})
    titles = {"default": "all", "no-s": "w/o S", "no-p": "w/o P"}
    variants = Variants("sdtgcn", titles, "default", results, evidence)
    assert variants.changes().Verdict.tolist() == ["worse", "no clear difference"]
    assert variants.finding().startswith("**SDTGCN: w/o S is worse than all.** Gains in accuracy")
    assert variants.finding().endswith("Runs are missing on Rest14.")
    row = variants.scores().table("Variant").iloc[1].tolist()
    assert row == ["w/o S", "0 to 9", "60.1 ± 0.1", "missing"]


def test_the_waterfall_adds_up_to_the_printed_score():
    def curve(best):
        return {"test_accuracy": [50, best], "test_macro_f1": [50, best]}

    results = [run("rag-tcgcn", 0, 70, curve=curve(72))] + [
        run("rag-tcgcn", seed, 0, protocol="as-published", dataset=dataset, curve=curve(best))
        for dataset, bests in {"lap14": (73, 74), "lap14-corenlp": (74, 77)}.items()
        for seed, best in enumerate(bests)
    ]
    grid = waterfall(results, "rag-tcgcn", ["lap14"])
    assert [grid.mean(row, "lap14") for row in grid.rows] == [70, 72, 73.5, 75.5, 77]
    assert "8.8 points below" in account(grid) and "1.8 points stay unexplained" in account(grid)
    assert "over 2 seeds, against a printed 78.80" in on_own_edition(
        results, "rag-tcgcn", ["lap14"]
    )
    assert "missing" in account(waterfall(results[:3], "rag-tcgcn", ["lap14"]))


def test_the_smallest_difference_is_where_the_test_turns():
    rng = np.random.default_rng(0)
    results = [
        run(m, s, p + rng.normal()) for m, p in (("sdtgcn", 70), ("ian", 65)) for s in range(5)
    ]
    evidence = Evidence(results, ANSWERS)
    noise = Power(evidence, ["sdtgcn", "ian"]).noise["lap14"]
    effect = evidence.effect(["sdtgcn"], ["ian"], ["lap14"])
    assert effect.less(effect.mean - noise.smallest(5)).p_value == pytest.approx(0.05, abs=0.001)
    assert noise.smallest(3) > noise.smallest(20) > noise.smallest(np.inf) > 0
    assert printed_margin("sdtgcn", "lap14") == pytest.approx(78.64 - 77.90)
    assert printed_margin("rag-tcgcn", "rest15") is None


def test_arts_scores():
    arts = Answers([0] * 7, [0, 0, 0, 1, 1, 0, 2], kinds=[0, 1, 2, 0, 1, 3, 0])
    right = np.array([True, True, False, False, True, True, True])
    plain, paired = (robustness.arts_scores(right, arts, both) for both in (False, True))
    assert list(plain.values()) == pytest.approx([200 / 3, 100, 0, 100, 100 / 3])
    assert list(paired.values()) == pytest.approx([200 / 3, 50, 0, 100, 100 / 3])


@pytest.mark.benchmarks
@pytest.mark.parametrize(
    ("dataset", "printed"),
    [("rest14", {"ASGCN": 24.73, "bert_pt": 59.29}), ("lap14", {"ASGCN": 19.91, "bert_pt": 53.29})],
)
def test_our_ars_is_that_of_its_authors(dataset, printed):
    rows = pd.read_csv(fetch(f"arts/{dataset}-published-predictions.csv"))
    arts = Study(ROOT / "results").answers()[arts_of(dataset)]
    rows.index = rows.id.str.replace("adv4", "adv3")  # its two names for AddDiff
    rows = rows.loc[list(json.loads(fetch(f"arts/{dataset}.json").read_text()))]
    assert rows.gold_label.map(LABELS.index).tolist() == arts.labels
    for model, expected in printed.items():
        right = rows[model].map(LABELS.index).to_numpy() == arts.labels
        score = robustness.arts_scores(right, arts, with_original=False)["ARS"]
        assert score == pytest.approx(expected, abs=0.005)


def test_errors_by_slice():
    test = Answers([0, 2, 2, 1], [0, 0, 1, 2], lengths=[5, 5, 20, 30], negations=[0, 0, 1, 0])
    changes = {
        "packed_predictions": {"test": pack(np.array([0, 0, 2, 0]))},
        "confusion": {"test": [[1, 0, 0], [1, 0, 0], [1, 0, 1]]},
    }
    grid = robustness.slice_errors(
        Evidence([run("ian", 0, 0, **changes)], {"lap14": test}), ["ian"]
    )
    assert {name: grid.mean(grid.rows[0], name) for name in grid.columns} == {
        **{"Negative": 0, "Neutral": 100, "Positive": 50},
        **{"Mixed": 50, "Negation": 0, "Short": 50, "Long": 100, "All": 50},
    }


def test_a_case_counts_the_seeds_that_get_it_right():
    for paper in ("sdtgcn", "rag-tcgcn"):
        assert all(case.printed[paper] for case in cases.cases_of(paper, ["lap14"]))
    found = cases.cases_of("rag-tcgcn", ["lap14", "rest14"])
    assert [(c.example.aspect, c.dataset) for c in found][1:] == [
        ("dinner", "rest14"),
        ("Windows11", "lap14"),
    ]
    answers = ([80, 10, 10], [10, 10, 80], [60, 30, 10], [50, 20, 30])
    results = [run("ian", s, 70, case_probabilities=[p] * 6) for s, p in enumerate(answers)]
    table = cases.shares(Evidence(results, ANSWERS), found)
    assert table.Windows11[:2].tolist() == ["wrong", "75% of 4 right"]
    assert table.dinner[1] == "missing"
