"""Reading, fetching, folds and the prepared file."""

import hashlib
import http.server
import json
import threading
from collections import Counter, defaultdict
from functools import partial

import numpy as np
import pytest
from helpers import ROOT, tiny_dataset

from absa_lib.data import sources
from absa_lib.data.catalogue import (
    BENCHMARKS,
    DATASETS,
    PARSES,
    PUBLIC,
    SAMPLE,
    Catalogued,
    split_files,
)
from absa_lib.data.examples import Example, letters
from absa_lib.data.folds import make_folds
from absa_lib.data.prepared import load_prepared, save_prepared
from absa_lib.data.readers import read_arts, read_benchmark, read_parsed
from absa_lib.errors import AbsaError
from absa_lib.files import atomic
from absa_lib.text.prepare import prepare

needs_files = pytest.mark.benchmarks


def test_three_line_files_are_repaired(tmp_path):
    path = tmp_path / "train.raw"
    path.write_text(
        "$T$ rocks , go $T$ !\nteam blue\n1\n"
        "one $T$ is dull but two $ t$s -LRB- ``hot'' -RRB- are worse\nbun\n-1\n"
    )
    first, second = read_benchmark(path)
    assert first == Example("team blue rocks , go team blue !", 0, 9, 2, tokenised=True)
    assert second.text == 'one bun is dull but two buns ( "hot" ) are worse'
    assert (second.start, second.end, second.label) == (4, 7, 0)


@pytest.mark.parametrize(
    ("sentence", "term", "given", "expected"),
    [
        ("Cake, yes, more cake.", "cake", (15, 19), (16, 20)),
        ("Cake is fine.", "cake", (0, 4), (0, 4)),
        ('The " go " key.', '"go" key', (4, 12), (4, 14)),
        ("Slow delivery.", "delivary", (5, 13), (5, 13)),
    ],
)
def test_arts_offsets_are_repaired(tmp_path, sentence, term, given, expected):
    row = {"sentence": sentence, "term": term, "polarity": "neutral"}
    path = tmp_path / "arts.json"
    path.write_text(json.dumps({"a": row | {"from": given[0], "to": given[1]}}))
    assert read_arts(path) == [Example(sentence, *expected, 1)]


def test_a_whole_word_beats_part_of_one():
    assert Example.find("The steak came before the tea", " TEA").start == 26


@pytest.mark.parametrize(
    ("text", "aspect", "message"),
    [
        ("Old screen was dim, this screen is bright", "screen", "ambiguous"),
        ("Great view", "pizza", "does not occur"),
        ("Great view", " ", "blank"),
    ],
)
def test_an_aspect_that_cannot_be_placed_is_named(text, aspect, message):
    with pytest.raises(AbsaError, match=message):
        Example.find(text, aspect)


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A local server that stands at the address of a file called `toy/train.raw`."""
    served = tmp_path / "served"
    served.mkdir()
    (served / "file").write_bytes(b"right")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=served)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        entry = {
            "sha256": hashlib.sha256(b"right").hexdigest(),
            "url": f"http://127.0.0.1:{httpd.server_port}/file",
        }
        monkeypatch.setattr(sources, "manifest", lambda: {"toy/train.raw": entry})
        monkeypatch.delenv("ABSA_DATA_DIR", raising=False)
        monkeypatch.setenv("ABSA_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield httpd, served / "file"
        httpd.shutdown()


def test_a_download_is_cached(server):
    assert sources.fetch("toy/train.raw").read_bytes() == b"right"
    server[1].unlink()
    assert sources.fetch("toy/train.raw").read_bytes() == b"right"


def test_a_damaged_download_is_refused(server):
    server[1].write_bytes(b"wrong")
    with pytest.raises(AbsaError, match=r"toy/train\.raw .* fails its checksum"):
        sources.fetch("toy/train.raw")


def test_with_no_network_the_error_says_what_to_do(server):
    server[0].shutdown()
    server[0].server_close()
    with pytest.raises(AbsaError, match="Connect to the internet, or set ABSA_DATA_DIR"):
        sources.fetch("toy/train.raw")


def test_the_data_folder_is_checked_and_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("ABSA_DATA_DIR", str(tmp_path))
    with pytest.raises(AbsaError, match=r"train\.raw is missing"):
        sources.fetch("lap14/train.raw")
    assert not any(tmp_path.iterdir())
    (tmp_path / "lap14").mkdir()
    (tmp_path / "lap14/train.raw").write_text("changed")
    with pytest.raises(AbsaError, match=r"train\.raw fails its checksum"):
        sources.fetch("lap14/train.raw")


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "file"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(path) as scratch:
        scratch.write_text("ne")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("file", "old")]


def test_a_sentence_stays_in_one_fold_however_it_is_tokenised():
    texts = [(f"Good pasta, rude staff {n}", f"good pasta , rude staff {n}") for n in range(30)]
    examples = [Example(text, 0, 4, n % 3) for n, pair in enumerate(texts) for text in pair]
    folds = make_folds(examples)
    assert folds[::2] == folds[1::2]
    assert len(set(folds)) == 10


@pytest.mark.parametrize(
    "dataset", [pytest.param(name, marks=[needs_files] * (name != SAMPLE)) for name in DATASETS]
)
def test_stored_folds_keep_sentences_whole_and_hold_every_class(dataset):
    folds_of, labels_of = defaultdict(set), defaultdict(set)
    for example, fold in zip(
        split_files(dataset)["train"].read(), Catalogued(dataset).folds(), strict=True
    ):
        folds_of[example.sentence_key].add(fold)
        labels_of[fold].add(example.label)
    assert all(len(folds) == 1 for folds in folds_of.values())
    assert labels_of == {fold: {0, 1, 2} for fold in range(10)}


def test_the_samples_test_sentences_are_new():
    train, test = (
        {e.sentence_key for e in split_files(SAMPLE)[s].read()} for s in ("train", "test")
    )
    assert test and not train & test


@needs_files
@pytest.mark.parametrize(
    ("dataset", "train", "test"),
    [
        ("lap14", (870, 464, 994), (128, 169, 341)),
        ("rest14", (807, 637, 2164), (196, 196, 728)),
        ("rest15", (256, 36, 912), (182, 34, 326)),
        ("rest16", (439, 69, 1240), (117, 30, 469)),
        ("mams", (2764, 5042, 3380), (329, 607, 400)),
        ("twitter", (1560, 3127, 1561), (173, 346, 173)),
    ],
)
def test_benchmarks_are_whole_and_repaired(dataset, train, test):
    for split, counts in (("train", train), ("test", test)):
        examples = split_files(dataset)[split].read()
        assert Counter(example.label for example in examples) == dict(enumerate(counts))
        assert not [e for e in examples if any(m in e.text for m in ("$T$", "$ t$", "-LRB-"))]


@needs_files
@pytest.mark.parametrize(("base", "tested"), [("lap14", 632), ("rest14", 1119)])
def test_every_parse_has_the_same_examples_and_keeps_its_own_arcs(base, tested):
    def spelt(example):
        return example.sentence_key, letters(example.aspect), example.label

    names = [f"{base}-{parse}" for parse in PARSES]
    for split in ("train", "test"):
        first, *others = (list(map(spelt, split_files(name)[split].read())) for name in names)
        assert all(other == first for other in others)
    assert len(first) == tested
    ours, stanza = (prepare(name).splits["test"] for name in names[:2])
    given = json.loads(sources.fetch(f"parsed/{base}-stanza/test.json").read_text())
    assert {s.heads for s in stanza.sentences} == {tuple(h - 1 for h in e["head"]) for e in given}
    assert [s.words for s in ours.sentences] == [s.words for s in stanza.sentences]
    assert [s.heads for s in ours.sentences] != [s.heads for s in stanza.sentences]


def test_a_span_that_misses_its_term_moves_to_the_nearest_one(tmp_path):
    words = ["wi-fi", "lamp", "is", "dim", ",", "desk", "lamp", "works"]
    aspects = [
        {"term": ["lamp"], "from": 3, "to": 4, "polarity": "negative"},
        {"term": ["lamp"], "from": 8, "to": 9, "polarity": "positive"},
        {"term": ["wi", "-", "fi"], "from": 0, "to": 3, "polarity": "neutral"},
    ]
    entry = {"token": words, "pos": ["NN"] * 8, "head": [0] * 8, "deprel": ["dep"] * 8}
    (tmp_path / "parsed.json").write_text(json.dumps([entry | {"aspects": aspects}]))
    found = [(e.start, e.aspect) for e in read_parsed(tmp_path / "parsed.json")]
    assert found == [(6, "lamp"), (25, "lamp"), (0, "wi-fi")]


@needs_files
def test_all_the_public_datasets_fit_one_small_file(tmp_path):
    datasets = [prepare(name) for name in PUBLIC]
    save_prepared(tmp_path / "all.npz", datasets)
    assert (tmp_path / "all.npz").stat().st_size < 30e6
    assert [len(dataset.splits["arts"]) for dataset in datasets[:2]] == [1877, 3530]
    for dataset in datasets:
        loaded = load_prepared(tmp_path / "all.npz", dataset.name)
        assert np.array_equal(loaded.vocabulary.vectors, dataset.vocabulary.vectors)
        one_tree = all(s.heads.count(-1) == 1 for s in loaded.splits["train"].sentences)
        assert one_tree or dataset.name not in BENCHMARKS


@needs_files
def test_the_repository_quotes_no_benchmark():
    folders = ("absa_lib", "book", "docs", "notebooks", "results", "tests")
    kinds = {".py", ".md", ".csv", ".ipynb", ".json", ".toml"}
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    text = " ".join(path.read_text() for path in paths if path.suffix in kinds)
    ours = Example(text, 0, len(text)).sentence_key
    printed = {example.sentence_key for example in split_files(SAMPLE)["cases"].read()}
    theirs = {
        e.sentence_key
        for d in (*BENCHMARKS, "mams")
        for s in ("train", "test")
        for e in split_files(d)[s].read()
    }
    assert not [key for key in theirs - printed if len(key) > 30 and key in ours]


def test_the_prepared_file_round_trips(tmp_path):
    dataset = tiny_dataset()
    save_prepared(tmp_path / "tiny.npz", [dataset])
    loaded = load_prepared(tmp_path / "tiny.npz", "tiny")
    assert (loaded.folds, loaded.provenance) == (dataset.folds, dataset.provenance)
    assert np.array_equal(loaded.vocabulary.vectors, dataset.vocabulary.vectors)
    assert np.array_equal(loaded.vocabulary.scores, dataset.vocabulary.scores)
    for name, split in dataset.splits.items():
        assert loaded.splits[name].sentences == split.sentences
        assert loaded.splits[name].aspects == split.aspects
    with pytest.raises(AbsaError, match="holds tiny, but not lap14"):
        load_prepared(tmp_path / "tiny.npz", "lap14")


def test_a_damaged_prepared_file_is_named(tmp_path):
    path = tmp_path / "tiny.npz"
    save_prepared(path, [tiny_dataset()])
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(AbsaError, match=r"tiny\.npz is damaged"):
        load_prepared(path, "tiny")
