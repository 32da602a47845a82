"""Averaged weights, ensembles and a teacher's lessons."""

import math
import shutil
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import torch
from helpers import fixed_model, small, tiny_dataset, tiny_encoder, tiny_split

from absa_lib import load
from absa_lib.batching.collate import make_batches
from absa_lib.data.corpus import ROOT, Aspect, Sentence, Split
from absa_lib.errors import AbsaError
from absa_lib.graphs.clauses import clauses, joined, noun_spans
from absa_lib.models import MODELS
from absa_lib.models.roberta import RoBERTa
from absa_lib.models.settings import TaughtRecipe
from absa_lib.models.setup import Setup
from absa_lib.records.run import Run
from absa_lib.training.hardware import Hardware
from absa_lib.training.lane import Lane
from absa_lib.training.learner import Learner
from absa_lib.training.lessons import with_lessons
from absa_lib.training.teaching import fine_tuned, taught
from absa_lib.training.trainer import train

SPLIT = tiny_split()
CPU = Hardware(torch.device("cpu"), bfloat16=False)


def compact(variant="default", **changes):
    return small(Setup.of(MODELS["compact"], variant), **changes)


def parsed(text):
    """Each token is word/tag/head/relation."""
    words, tags, heads, relations = zip(*(t.split("/") for t in text.split()), strict=True)
    return Sentence(words, tuple(map(int, heads)), tags, relations)


TWO_CLAUSES = parsed(
    "The/DT/2/det wine/NN/2/compound list/NN/3/nsubj is/VBZ/-1/root short/JJ/3/acomp ,/,/3/punct "
    "but/CC/3/cc I/PRP/8/nsubj like/VBP/3/conj soup/NN/8/dobj and/CC/9/cc tea/NN/9/conj ././8/punct"
)


def test_it_has_under_five_million_parameters_with_vectors_of_full_width():
    wide = replace(SPLIT.vocabulary, vectors=np.zeros((len(SPLIT.vocabulary.words), 300)))
    model = Setup.of(MODELS["compact"]).build(replace(SPLIT, vocabulary=wide))
    assert sum(weight.numel() for weight in model.parameters()) < 5_000_000


def test_a_member_learns_from_its_own_errors_alone():
    setup = compact(dropout=0.0, word_dropout=0.0)
    learner = Learner(setup, {"train": SPLIT}, 0, CPU, Lane(0))
    first, second, _ = learner.model.members

    def gradient():
        torch.manual_seed(0)
        return torch.autograd.grad(learner.loss(learner.batches[0]), first.classifier.weight)[0]

    before = gradient()
    second.classifier.bias.data[0] += 5
    assert torch.equal(gradient(), before)


def test_the_ensemble_answers_with_the_mean_of_its_members():
    model = fixed_model(compact(), SPLIT)
    (batch,) = make_batches(SPLIT, model.features, 100)
    a, b, c = (member(batch).logits for member in model.members)
    torch.testing.assert_close(model(batch).logits, (a + b + c) / 3)


def test_the_scored_weights_are_a_moving_average_of_the_trained_ones():
    learner = Learner(compact(averaging=1.5, batch_size=3), {"train": SPLIT}, 0, CPU, Lane(0))
    decay = math.exp(-1 / (1.5 * len(learner.batches)))
    expected = {name: w.detach().clone() for name, w in learner.model.named_parameters()}
    for number in learner.shuffled():
        learner.update(number)
        for name, weight in learner.model.named_parameters():
            expected[name] = decay * expected[name] + (1 - decay) * weight.detach()
    torch.testing.assert_close(dict(learner.predictor.model.named_parameters()), expected)


def test_averaging_leaves_training_as_it_is_and_the_kept_weights_are_those_scored():
    dataset, short = tiny_dataset(), {"most_epochs": 3, "averaging": 5.0}
    averaged = train(compact(**short), dataset, device="cpu")
    plain = train(compact(**short | {"averaging": 0.0}), dataset, device="cpu")
    assert averaged.curve["loss"] == plain.curve["loss"]
    assert averaged.curve["test_accuracy"] != plain.curve["test_accuracy"]
    predictor = averaged.predictor
    right = predictor.predictions(predictor.batches(SPLIT)) == SPLIT.labels
    assert 100 * right.mean() == pytest.approx(averaged.curve["test_accuracy"][averaged.epoch - 1])


def test_word_dropout_takes_whole_words():
    torch.manual_seed(0)
    encoder = compact(word_dropout=0.3).build(SPLIT).members[0].encoder
    kept = (encoder.word_dropout(torch.ones(50, 200, 12)) > 0).float().mean(-1)
    assert set(kept.unique().tolist()) == {0, 1}
    assert float(kept.mean()) == pytest.approx(0.7, abs=0.02)


def test_clauses_part_at_a_conjunct_with_its_own_subject():
    (start, first), (later, second) = clauses(TWO_CLAUSES)
    assert (start, " ".join(first.words)) == (0, "The wine list is short")
    assert (later, " ".join(second.words)) == (7, "I like soup and tea")
    assert second.heads == (1, ROOT, 1, 2, 2)
    assert noun_spans(TWO_CLAUSES) == [range(1, 3), range(9, 10), range(11, 12)]


def test_an_interrupted_clause_and_a_cycle_are_left_out():
    aside = parsed("Tea/NN/3/nsubj I/PRP/2/nsubj think/VBP/3/parataxis rocks/VBZ/-1/root")
    assert [clause.words for _, clause in clauses(aside)] == [("I", "think")]
    assert clauses(parsed("a/DT/1/det b/NN/0/dep")) == []


def test_joined_clauses_make_one_tree():
    (_, first), (_, second) = clauses(TWO_CLAUSES)
    assert joined(second, ["but"], first) == parsed(
        "I/PRP/1/nsubj like/VBP/-1/root soup/NN/1/dobj and/CC/2/cc tea/NN/2/conj but/CC/1/cc "
        "the/DT/8/det wine/NN/8/compound list/NN/9/nsubj is/VBZ/1/conj short/JJ/9/acomp"
    )
    assert "I" in joined(first, [], second).words


def test_lessons_follow_the_training_examples_and_keep_each_aspects_words():
    given = Split([TWO_CLAUSES], [Aspect(0, 9, 10, 2), Aspect(0, 1, 3, 0)], SPLIT.vocabulary)
    recipe = TaughtRecipe(recombinations=20)
    whole = with_lessons(given, recipe, np.random.default_rng(0))
    words = [whole.sentences[a.sentence].words[a.start : a.stop] for a in whole.aspects]
    assert whole.aspects[:2] == given.aspects and words[2] == ("tea",)
    assert (len(whole.sentences), len(whole)) == (21, 43)
    assert set(words[3:]) == {("soup",), ("wine", "list")}
    assert all(sentence.heads.count(ROOT) == 1 for sentence in whole.sentences)


def test_a_reworded_sentence_keeps_its_parse_and_draws_words_of_the_same_tag():
    given = Split([TWO_CLAUSES], [Aspect(0, 9, 10, 2)], SPLIT.vocabulary)
    recipe = TaughtRecipe(other_spans=0, recombinations=0, rewordings=200)
    whole = with_lessons(given, recipe, np.random.default_rng(0))
    assert whole.aspects == [Aspect(sentence, 9, 10, 2) for sentence in range(201)]
    assert {sentence[1:] for sentence in whole.sentences} == {TWO_CLAUSES[1:]}
    assert {sentence.words[9] for sentence in whole.sentences} == {"wine", "list", "soup", "tea"}
    assert {sentence.words[6] for sentence in whole.sentences} == {"but"}


def test_given_labels_stay_and_the_teacher_labels_the_rest():
    setup = compact("taught")
    whole, targets = taught(setup, SPLIT, 0, CPU, Lane(0))
    assert len(whole) > len(SPLIT) and whole.aspects[: len(SPLIT)] == SPLIT.aspects
    assert (targets[: len(SPLIT)].amax(1) == 1).all() and (targets[len(SPLIT) :] < 1).all()
    torch.testing.assert_close(targets.sum(1), torch.ones(len(whole)))

    # The student learns the probabilities, and not only the likeliest label.
    losses = []
    for given in (targets, None, torch.eye(3)[whole.labels]):
        torch.manual_seed(0)
        learner = Learner(setup, {"train": whole}, 0, CPU, Lane(0), given)
        losses.append(learner.loss(learner.batches[0]).item())
    assert losses[0] != pytest.approx(losses[1]) and losses[1] == pytest.approx(losses[2])


def test_the_teacher_and_the_students_updates_see_no_validation_or_test_word(monkeypatch):
    # Sentence 3 validates and sentence 4 tests. Each has nouns that no other has.
    learning = SPLIT.select(range(7))
    splits = {"train": learning, "test": SPLIT.select([7, 8])}
    dataset = replace(tiny_dataset(), splits=splits, folds=(1, 1, 1, 1, 1, 0, 0))
    seen = {"compact": set(), "roberta": set()}
    for name, words in seen.items():

        def spy(self, batch, forward=MODELS[name].forward, words=words):
            if self.training or self.name == "roberta":
                words.update(word.lower() for s in batch.sentences for word in s.words)
            return forward(self, batch)

        monkeypatch.setattr(MODELS[name], "forward", spy)
    train(compact("taught", most_epochs=1, recombinations=10), dataset, 0, device="cpu")
    allowed = {word.lower() for sentence in learning.sentences[:3] for word in sentence.words}
    assert seen == {"compact": allowed, "roberta": allowed}


def test_the_teacher_is_that_seeds_run_of_roberta_at_its_last_epoch():
    teacher, dataset = compact("taught").teacher, tiny_dataset()
    hardware, lane = Hardware.choose("cpu").suited_to(teacher), Lane(1)
    with hardware.exclusive(), lane.turn():
        last = fine_tuned(teacher, dataset.hold_out(1)[0], 1, hardware, lane, progress=False)
    with patch.object(RoBERTa, "load_state_dict"):  # so the run stays at its last epoch
        run = train(teacher, dataset, 1, device="cpu")
    torch.testing.assert_close(
        last.model.state_dict(), run.predictor.model.state_dict(), rtol=0, atol=0
    )


def test_a_teacher_with_nothing_to_label_is_refused():
    with pytest.raises(AbsaError, match="nothing to label"):
        train(
            compact("taught", other_spans=0, recombinations=0, rewordings=0),
            tiny_dataset(),
            device="cpu",
        )


def test_a_run_goes_stale_with_its_teachers_recipe(monkeypatch):
    run = Run(compact("taught"), "tiny", {}, 0)
    before = run.data
    monkeypatch.setattr(RoBERTa, "recipe", replace(RoBERTa.recipe, encoder_rate=1e-3))
    assert run.data != before
    assert not Run(compact(), "tiny", {}, 0).data


def test_a_taught_checkpoint_predicts_without_its_teacher(absa, tmp_path):
    folder = shutil.copytree(tiny_encoder(), tmp_path / "teacher")
    absa("train compact --data sample --epochs 1 --set teacher=teacher --set units=8 --out m")
    shutil.rmtree(folder)
    assert sum(path.stat().st_size for path in (tmp_path / "m").glob("*.safetensors")) < 10**6
    assert load(tmp_path / "m").predict("The soup was lovely.", "soup").label


@pytest.mark.parametrize("name", ["sdtgcn", "rag-tcgcn", "asgcn"])
def test_on_roberta_is_a_variant_of_any_model_that_takes_an_encoder(name):
    setup = Setup.of(MODELS[name], "on-roberta")
    assert setup.encoder == RoBERTa.config.encoder and setup.variant == "on-roberta"
    assert "on-roberta" in MODELS[name].variant_names()
    assert "on-roberta" not in MODELS["cdt"].variant_names()
