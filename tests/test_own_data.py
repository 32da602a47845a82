"""Stats, training and prediction on a user's files, through the command and in Python."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, small, snapshot

import absa_lib
from absa_lib.analysis.reviews import by_aspect
from absa_lib.batching import collate
from absa_lib.data.examples import Example
from absa_lib.data.formats.table import Row, Table
from absa_lib.errors import AbsaError
from absa_lib.files import digest
from absa_lib.models import LIBRARY, MODELS
from absa_lib.models.setup import Setup
from absa_lib.predicting import checkpoint, stream
from absa_lib.records.run import Run
from absa_lib.text import spacy_model
from absa_lib.text.pipeline import DEFAULT_RESOURCES
from absa_lib.text.prepare import parse_examples, prepare
from absa_lib.training.trainer import train

SAMPLE = pd.read_csv(ROOT / "absa_lib/data/sample.csv").drop(columns="split")
STORED = Path(__file__).with_name("checkpoint_format_1")
QUICK = "--epochs 1 --set units=5 --workers 1"
NEW = [
    Example.find("The zeppelin hangar was splendid, but the wine list is dire.", aspect)
    for aspect in ("zeppelin hangar", "wine list")
]


@pytest.fixture
def mine(tmp_path):
    SAMPLE[:60].to_csv(tmp_path / "mine.csv", index=False)
    return tmp_path / "mine.csv"


def predicted(absa, tmp_path, rows, options=""):
    with (tmp_path / "new.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return list(csv.reader(io.StringIO(absa(f"predict {STORED} new.csv {options}"), newline="")))


def test_stats(absa, tmp_path, mine):
    rows = SAMPLE[:10].assign(label=["positive"] * 5 + ["negative"] * 3 + ["conflict", ""])
    rows.to_csv(tmp_path / "ten.csv", index=False)
    found = json.loads(absa("stats ten.csv --test mine.csv"))
    assert found["examples"] == 8 and found["test"]["examples"] == 60
    assert found["labels"] == {"negative": 3, "neutral": 0, "positive": 5}
    assert found["dropped"] == {"conflict": 1, "no label": 1}
    assert f"share {found['sentences']} of the" in absa.warnings and "row 11" in absa.warnings
    assert "cover only" not in absa.warnings


def test_text_that_the_vectors_do_not_cover_earns_a_warning(absa, tmp_path):
    rows = [f"zzq{n}x ууу qqz{n}j,ууу,{('pos', 'neg')[n % 2]}" for n in range(12)]  # noqa: RUF001
    (tmp_path / "odd.csv").write_text("\n".join(["text,aspect,label", *rows]))
    for line in ("stats odd.csv", "train majority --data odd.csv --out out"):
        absa(line)
        assert "The vectors cover only 0%" in absa.warnings


def test_without_spacys_model_the_error_gives_the_command(absa, mine, monkeypatch):
    monkeypatch.setattr(spacy_model, "load", spacy_model.load.__wrapped__)
    monkeypatch.setattr(spacy_model.metadata, "distributions", lambda name: [])
    SAMPLE[100:120].to_csv(mine, index=False)
    assert "python -m spacy download" in absa("train cdt --data mine.csv --out out", fails=True)
    assert json.loads(absa("stats mine.csv"))["examples"] == 20


def test_a_checkpoint_works_once_moved_with_no_data_or_cache(absa, tmp_path, mine, monkeypatch):
    assert "held-out" in absa(f"train sdtgcn --data mine.csv --out model {QUICK}")
    shutil.copy(mine, "new.csv")
    before = absa("predict model new.csv")
    mine.unlink()
    monkeypatch.setenv("ABSA_CACHE_DIR", str(tmp_path / "cold"))
    shutil.move("model", "moved model")
    absa("predict 'moved model' new.csv --out out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode() == before
    assert "exists" in absa("predict 'moved model' new.csv --out new.csv", fails=True)


def test_training_resumes_its_own_work_and_refuses_any_other(absa, tmp_path, mine):
    line = f"--data mine.csv --out model {QUICK}"
    absa(f"train cdt {line}")
    (weights,) = (tmp_path / "model").glob("*.safetensors")
    before = weights.read_bytes()
    weights.unlink()
    absa(f"train cdt {line} --seeds 2")
    assert weights.read_bytes() == before
    before = snapshot(tmp_path)
    elsewhere = ("cdt --data mine.csv --out .", "cdt --data sample --out model")
    for other in (f"ian {line}", f"cdt {line} --set depth=1", *elsewhere):
        assert "holds other work" in absa(f"train {other}", fails=True)
    assert snapshot(tmp_path) == before


def test_a_run_from_before_a_new_setting_keeps_its_checkpoint(absa, tmp_path, mine):
    line = f"train rag-tcgcn --data mine.csv --out model {QUICK}"
    absa(line)
    (records,) = (tmp_path / "model").glob("runs/*/*.jsonl")
    record = json.loads(records.read_text())
    del record["settings"]["tree"]
    records.write_text(json.dumps(record) + "\n")
    key = digest(*(record[field] for field in ("maths", "settings", "data", "protocol", "seed")))
    for path in list((tmp_path / "model").glob("rag-tcgcn-*")):
        path.rename(path.with_stem(f"rag-tcgcn-mine.csv-{key[:8]}"))
    absa(line)
    assert len(list((tmp_path / "model").glob("*.safetensors"))) == 1


def test_a_folder_with_two_checkpoints_asks_for_one(absa, tmp_path, mine):
    for model in ("majority", "memnet"):
        absa(f"train {model} --data sample --out both --epochs 1")
    assert "has 2 checkpoints" in absa("predict both mine.csv", fails=True)
    (one,) = (tmp_path / "both").glob("memnet*.json")
    assert absa(f"predict {one} mine.csv").count(",ok") == 60


def test_two_classes_and_a_tiny_file(absa, tmp_path):
    rows = [f"Tea number {n} is {word},tea,{word}" for n in range(3) for word in ("good", "bad")]
    (tmp_path / "Lap14").write_text("\n".join(["text,aspect,label", *rows]))
    absa(f"train cdt --data ./Lap14 --labels good=positive,bad=negative --out m {QUICK} --seeds 5")
    assert set(pd.read_csv("m/summary.csv").dataset) == {"lap14.file"}
    out = pd.read_csv(io.StringIO(absa("predict m Lap14")))
    assert not out.p_neutral.any() and np.allclose(out.p_negative + out.p_positive, 1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (SAMPLE[:30].assign(label="positive"), "every training example is positive"),
        (SAMPLE[:1], "needs at least 3"),
        (SAMPLE[:0], "has no examples"),
        (SAMPLE[:30].assign(label="so-so"), "mine.csv, row 2: 'so-so' is no label"),
    ],
)
def test_data_that_cannot_train_leaves_nothing(absa, tmp_path, mine, rows, message):
    rows.to_csv(mine, index=False)
    assert message in absa("train cdt --data mine.csv --out model", fails=True)
    assert not (tmp_path / "model").exists()


def test_a_vector_file_is_checked_and_may_move(absa, tmp_path, mine):
    words = sorted({word for text in SAMPLE.text[:60] for word in text.lower().split()})
    (tmp_path / "v.txt").write_text("".join(f"{w} {len(w)} {n % 5}\n" for n, w in enumerate(words)))
    absa(f"train ian --data mine.csv --vectors v.txt --out model {QUICK}")
    before = absa("predict model mine.csv")
    shutil.move("v.txt", "w.txt")
    assert "--vectors" in absa("predict model mine.csv", fails=True)
    assert "trained with the vectors" in absa("predict model mine.csv --vectors glove", fails=True)
    assert absa("predict model mine.csv --vectors w.txt") == before


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    path = tmp_path_factory.mktemp("few") / "few.csv"
    SAMPLE[:40].to_csv(path, index=False)
    return prepare(path), parse_examples(NEW)


@pytest.mark.parametrize(
    ("name", "changes"),
    [*((name, {}) for name in (*LIBRARY, "compact")), ("sdtgcn", {"tune_vectors": True})],
)
def test_every_models_checkpoint_gives_its_probabilities(few, tmp_path, name, changes):
    (data, new), setup = few, small(Setup.of(MODELS[name]), most_epochs=1, **changes)
    predictor = train(setup, data, device="cpu").predictor
    run, weights = Run(setup, data.name, data.provenance, 0), predictor.model.to_safetensors()
    checkpoint.save(tmp_path / "a.json", run, data, DEFAULT_RESOURCES, weights)
    found = [
        list(p.probabilities.values()) for p in absa_lib.load(tmp_path, "cpu").predict_all(NEW)
    ]
    tolerance = 0.05 if predictor.hardware.bfloat16 else 1e-6
    assert found == pytest.approx(predictor.probabilities(predictor.batches(new)), abs=tolerance)


def test_format_1_opens_with_the_probabilities_that_it_had():
    expected = json.loads((STORED / "expected.txt").read_text())
    prediction = absa_lib.load(STORED).predict("Great view, awful bed.", "bed")
    assert prediction.probabilities == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".json", b'"format": 1', b'"format": 2', "later release"),
        (".json", b'"maths": 1', b'"maths": 0', "code has changed"),
        (".json", b'"model": "', b'"model": "my-', "Define that one first"),
        (".json", b"{", b"", "damaged"),
        (".safetensors", b"F32", b"F16", "damaged"),
    ],
)
def test_a_spoilt_checkpoint_is_named(tmp_path, suffix, old, new, message):
    (path,) = shutil.copytree(STORED, tmp_path / "model").glob(f"*{suffix}")
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(AbsaError, match=message):
        absa_lib.load(path.parent)


def test_one_row_out_per_row_in_with_its_cells_unchanged(absa, tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "CHUNK_CHARACTERS", 100)
    cases = [
        (["007", "Soup+salad was fine", "salad", "-1.5"], "ok"),
        (["007", "Soup+salad was fine", "salad", "-1.5"], "ok"),
        (["1e3", 'Two\r\nlines, "quoted"\r', "lines", " NA "], "ok"),
        (["", "Great view", "pizza", ""], "aspect not found"),
        (["", "Great view", "", ""], "no aspect"),
        (["", "Old screen dim, this screen bright", "screen", ""], "ambiguous aspect"),
        (["", "so " * 3001 + "tea", "tea", ""], "text too long"),
        (["", "x" * 200_000, "x", ""], "text too long"),
        (["", "The food was good. " * 500 + "The tea was not.", "tea", "é😀"], "ok"),
    ]
    header = ["id", "Review", "Term", "status"]
    first, *rows = predicted(absa, tmp_path, [header, *(row for row, _ in cases)], "--workers 1")
    assert first == [*header, "prediction", "p_negative", "p_neutral", "p_positive", "status_2"]
    assert [(row[:4], row[-1]) for row in rows] == cases
    for row in rows:
        if row[-1] == "ok":
            assert sum(map(float, row[5:8])) == pytest.approx(1, abs=1e-5)
        else:
            assert not any(row[4:8])
    assert "text too long (2)" in absa.warnings


def test_no_cell_can_run_as_a_formula(absa, tmp_path):
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "\r=1"]
    rows = predicted(
        absa, tmp_path, [["text", "aspect", "=x"], *(["Tea", "tea", c] for c in cells)]
    )
    assert [row[2] for row in rows] == [f"'{cell}" for cell in ["=x", *cells]]


def test_aspects_are_found_in_reviews_without_a_column(absa, tmp_path):
    (tmp_path / "new.txt").write_text("review\nGood food, slow Service, more food\nNice seafood\n")
    assert "--aspects" in absa(f"predict {STORED} new.txt", fails=True)
    out = pd.read_csv(io.StringIO(absa(f"predict {STORED} new.txt --aspects food,service")))
    assert out[["aspect", "start", "status"]].fillna("").to_numpy().tolist() == [
        ["food", 5, "ok"],
        ["service", 16, "ok"],
        ["food", 30, "ok"],
        ["", "", "no aspect mentioned"],
    ]
    assert out.review[0] == "Good food, slow Service, more food"


@pytest.mark.parametrize("workers", [1, 2])
def test_rows_come_in_order_and_few_are_read_ahead(monkeypatch, workers):
    monkeypatch.setattr(stream, "CHUNK_CHARACTERS", 200)
    classifier, read = absa_lib.load(STORED), []

    def rows():
        for text, start, end in SAMPLE[["text", "start", "end"]][:100].to_numpy():
            read.append(Example(text, start, end))
            yield Row("", [text, str(start), str(end)])

    table = Table(Path("a"), ["text", "start", "end"], rows())
    answers = stream.answer_lines(classifier, stream.find_lines(table), workers)
    first = next(answers)
    assert len(read) < 30
    found = [float(row[-2]) for row in (first, *answers)]
    expected = [one.probabilities["positive"] for one in classifier.predict_all(read)]
    assert found == pytest.approx(expected, abs=1e-5)


def test_a_long_texts_aspects_are_spread_over_batches_and_still_see_each_other(few, monkeypatch):
    data, new = few
    predictor = train(small(Setup.of(MODELS["intergcn"]), most_epochs=1), data).predictor
    whole = predictor.probabilities(predictor.batches(new))
    monkeypatch.setattr(collate, "MOST_CELLS", 10)
    assert len(predictor.batches(new)) == 2
    assert predictor.probabilities(predictor.batches(new)) == pytest.approx(whole, abs=1e-5)


def test_a_prediction_shows_itself_with_its_text_escaped():
    prediction = absa_lib.load(STORED).predict("<img src=x> a&b was fine", "a&b")
    html = prediction._repr_html_()
    assert "<img" not in html and "&lt;" in html and "a&amp;b" in html
    assert html.count("<span") == len(prediction.words) and "rgba(255,170,0,0.80)" in html
    assert prediction.label in html


def test_reviews_are_summed_up_by_aspect():
    labels = ["positive", "positive", "negative", "neutral", "negative"]
    rows = pd.DataFrame({"aspect": ["Tea", "tea ", "tea", "tea", "jam"], "prediction": labels})
    summary = by_aspect(rows)
    assert summary.high[1] > 0  # one negative mention proves little
    assert summary.drop(columns=["low", "high"]).to_numpy().tolist() == [
        ["tea", 4, 1, 1, 2, 25],
        ["jam", 1, 1, 0, 0, -100],
    ]
