"""Batches, metrics and the trainer's protocols."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from helpers import fixed_model, small, tiny_dataset, tiny_split
from sklearn.metrics import accuracy_score, f1_score

from absa_lib.batching.collate import make_batches
from absa_lib.batching.item import all_items
from absa_lib.data.prepared import save_prepared
from absa_lib.errors import AbsaError
from absa_lib.models import MODELS
from absa_lib.models.setup import Setup
from absa_lib.text.prepare import prepare
from absa_lib.training.hardware import Hardware
from absa_lib.training.learner import Learner
from absa_lib.training.metrics import Scores, confusion, score
from absa_lib.training.predictor import Predictor
from absa_lib.training.trainer import train

QUICK = small(Setup.of(MODELS["asgcn"]), most_epochs=4, learning_rate=0.02)


@pytest.fixture(scope="module")
def sample():
    return prepare("sample")


def same_weights(one, other):
    weights = (trained.predictor.model.state_dict().values() for trained in (one, other))
    return all(map(torch.equal, *weights))


def test_batches_hold_whole_sentences_and_every_example_once(sample):
    split = sample.splits["train"]
    batches = make_batches(split, lambda item: {}, 16, rng=np.random.default_rng(0))
    examples = torch.cat([batch.examples for batch in batches]).tolist()
    assert sorted(examples) == list(range(len(split)))
    assert sum(len(batch.sentences) for batch in batches) == len(split.sentences)
    assert all(15 <= len(batch.labels) <= 17 for batch in batches[:-1])
    assert (
        torch.cat([batch.labels for batch in batches]).tolist() == split.labels[examples].tolist()
    )


def test_an_item_knows_the_sentences_other_aspects():
    assert [item.others for item in all_items(tiny_split())[:3]] == [((4, 5),), ((1, 2),), ()]


def test_a_seed_validates_on_its_fold_and_never_trains_on_it(sample):
    train_split, validation = sample.hold_out(13)
    assert len(validation) == sample.folds.count(3)
    assert len(train_split) + len(validation) == len(sample.splits["train"])
    assert not set(train_split.sentences) & set(validation.sentences)


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_agree_with_scikit_learn(classes):
    labels, predictions = np.random.default_rng(0).integers(classes, size=(2, 200))
    expected = accuracy_score(labels, predictions), f1_score(labels, predictions, average="macro")
    assert score(confusion(labels, predictions)) == pytest.approx(100 * np.array(expected))


@pytest.mark.parametrize("model", [name for name in MODELS if name != "majority"])
def test_a_seed_fixes_the_result(model):
    setup, sample = small(Setup.of(MODELS[model]), most_epochs=1), tiny_dataset()
    first = train(setup, sample, 1, device="cpu")
    torch.rand(5)
    assert same_weights(first, train(setup, sample, 1, device="cpu"))
    assert not same_weights(first, train(setup, sample, 11, device="cpu"))


def test_training_leaves_the_callers_torch_as_it_was():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    train(QUICK, tiny_dataset(), device="cpu")
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads


def test_test_labels_steer_nothing(sample):
    test = sample.splits["test"]
    wrong = [aspect._replace(label=(aspect.label + 1) % 3) for aspect in test.aspects]
    spoilt = replace(sample, splits=sample.splits | {"test": replace(test, aspects=wrong)})
    one, other = train(QUICK, sample, device="cpu"), train(QUICK, spoilt, device="cpu")
    assert one.curve["test_accuracy"] != other.curve["test_accuracy"]
    assert one.epoch == other.epoch
    assert same_weights(one, other)


def script_scores(monkeypatch, script):
    """Make the trainer see these scores, and return the names of the splits that it scores."""
    asked, scores = [], iter(script)

    def scripted(self, split):
        asked.append(split)
        return Scores(*next(scores))

    monkeypatch.setattr(Learner, "scores", scripted)
    return asked


@pytest.mark.parametrize(
    ("least", "patience", "most", "epochs_run", "chosen"),
    [(1, 2, 9, 4, 2), (6, 2, 9, 7, 5), (1, 3, 9, 8, 5), (9, 9, 3, 3, 2)],
)
def test_stopping_and_the_kept_checkpoint(monkeypatch, least, patience, most, epochs_run, chosen):
    validation = [(50, 50), (50, 70), (65, 50), (60, 60), (70, 60), *[(0, 0)] * 4]
    script = [pair for scores in validation for pair in (scores, (0, 0))]
    setup = QUICK.changed({"least_epochs": least, "patience": patience, "most_epochs": most})
    script_scores(monkeypatch, script)
    trained = train(setup, tiny_dataset(), device="cpu")
    assert (len(trained.curve["loss"]), trained.epoch) == (epochs_run, chosen)
    script_scores(monkeypatch, script)
    assert same_weights(trained, train(setup.limited(chosen), tiny_dataset(), device="cpu"))


def test_as_published_scores_every_five_updates_and_stops_on_f1(monkeypatch):
    # All 100 examples make 10 batches, so two looks an epoch. Only accuracy rises in epoch 2.
    asked = script_scores(monkeypatch, [(60, 40), (50, 55), (70, 50), (65, 54), (99, 99)])
    setup = QUICK.changed({"batch_size": 10, "least_epochs": 1, "patience": 1})
    trained = train(setup, tiny_dataset(), protocol="as-published", device="cpu")
    assert asked == ["test"] * 4
    assert (trained.curve["test_accuracy"], trained.curve["test_macro_f1"]) == ([60, 70], [55, 54])
    assert trained.epoch == 2


def test_divergence_is_an_error():
    dataset = tiny_dataset()
    dataset.vocabulary.vectors[:] = np.nan
    with pytest.raises(AbsaError, match="diverged"):
        train(QUICK, dataset, device="cpu")


def test_devices_are_checked():
    with pytest.raises(AbsaError, match="Unknown device 'gpu'"):
        Hardware.choose("gpu")
    with pytest.raises(AbsaError, match="finds no device cuda:99"):
        Hardware.choose("cuda:99")


def test_bfloat16_is_kept_for_layers_large_enough_to_gain():
    able = Hardware(torch.device("cpu"), bfloat16=True)
    setups = {name: Setup.of(MODELS[name]) for name in ("sdtgcn", "rag-tcgcn", "roberta")}
    assert [n for n, s in setups.items() if able.suited_to(s).bfloat16] == ["sdtgcn", "roberta"]
    assert able.suited_to(setups["rag-tcgcn"].with_encoder("any")).bfloat16
    assert not Hardware(able.device, bfloat16=False).suited_to(setups["roberta"]).bfloat16


def test_similarity_is_the_mean_cosine_of_token_pairs():
    split = tiny_split()
    predictor = Predictor(fixed_model(QUICK, split), Hardware(torch.device("cpu"), bfloat16=False))
    expected = []
    for example in range(len(split) - 1):  # the last has one token, so no pair
        (batch,) = predictor.batches(split.select([example]))
        layers = [states[0].detach() for states in predictor.model(batch.unfocused()).states]
        pairs = ~torch.eye(len(layers[0]), dtype=torch.bool)
        expected.append([torch.cosine_similarity(h[:, None], h, -1)[pairs].mean() for h in layers])
    found = predictor.similarity(predictor.batches(split))
    assert found == pytest.approx(np.mean(expected, axis=0), abs=1e-5)


def test_training_from_a_prepared_file_imports_no_parser(sample, tmp_path):
    save_prepared(tmp_path / "sample.npz", [sample])
    program = """
import sys
from importlib import metadata
absent = "spacy stanza nltk pooch papermill sklearn matplotlib seaborn openpyxl distributed"
sys.modules.update(dict.fromkeys(absent.split()))
from absa_lib.cli import main
metadata.version = lambda name, version=metadata.version: version(name.replace("sentic", "no-"))
main()
"""
    options = ["--data", "sample", "--prepared", "sample.npz", "--epochs", "1", "--out", "out"]
    command = [sys.executable, "-c", program, "train", "sdtgcn", *options]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "out/runs/sdtgcn/sample.jsonl").exists()
