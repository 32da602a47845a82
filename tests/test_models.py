"""The checks that every model passes, in every variant and reading."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
import torch
from helpers import fixed_model, logits_of, small, tiny_dataset, tiny_split
from safetensors.torch import load_file, save_file

from absa_lib.batching.collate import make_batches
from absa_lib.batching.item import all_items, examples_by_sentence
from absa_lib.data.corpus import Split, Vocabulary
from absa_lib.errors import AbsaError
from absa_lib.models import FLOORS, LEADING, MODELS, get_model
from absa_lib.models.layers import Dropout, masked_mean, masked_softmax
from absa_lib.models.setup import Setup
from absa_lib.training.trainer import train

SPLIT = tiny_split()
STORED_LOGITS = Path(__file__).with_name("stored_logits.json")


def switches(model):
    """Every other value of each setting that is a choice, and one other of each number."""
    config = small(Setup.closest(model)).config
    for name, value in asdict(config).items():
        choices = get_args(get_type_hints(type(config))[name])
        if isinstance(value, bool):
            choices = (True, False)
        elif not choices and name != "encoder":
            choices = ((value + 0.2) % 1,) if isinstance(value, float) else (value * 3,)
        yield from ({name: choice} for choice in choices if choice != value)


def label(name, changes):
    return " ".join([name, *(f"{key}={value}" for key, value in changes.items())])


SETUPS = {
    label(name, changes): small(Setup.closest(model), **changes)
    for name, model in MODELS.items()
    for changes in [{}, *model.variants.values(), *switches(model)]
    if "teacher" not in changes  # see test_compact
}
every_setup = pytest.mark.parametrize("setup", SETUPS.values(), ids=SETUPS)


@every_setup
def test_alone_equals_batched(setup):
    model = fixed_model(setup, SPLIT)
    groups = [[example] for example in range(len(SPLIT))]
    if model.name == "intergcn":  # it reads where the sentence's other aspects are
        groups = examples_by_sentence(SPLIT)
    alone = torch.cat([logits_of(model, SPLIT.select(group)) for group in groups])
    for size in (3, 100):
        torch.testing.assert_close(logits_of(model, SPLIT, size), alone, atol=1e-4, rtol=1e-4)


@every_setup
def test_computing_only_the_aspects_rows_changes_nothing(setup):
    model = fixed_model(setup, SPLIT)
    whole = logits_of(model, SPLIT, unfocused=True)
    torch.testing.assert_close(logits_of(model, SPLIT), whole, atol=1e-4, rtol=1e-4)


@every_setup
def test_every_parameter_gets_a_gradient(setup):
    model = fixed_model(setup, SPLIT).train()
    torch.manual_seed(0)
    (batch,) = make_batches(SPLIT, model.features, 100)
    output = model(batch)
    loss = torch.nn.functional.cross_entropy(output.logits, batch.labels) + output.auxiliary_loss
    loss.backward()
    for name, weight in model.named_parameters():
        if name.startswith("encoder.transformer"):  # some of it is frozen; see test_pretrained
            continue
        assert weight.grad is not None, name
        assert weight.grad.isfinite().all(), name
        # Rounding gives a dead parameter about 1e-9. Six layers can shrink a live one's below that.
        assert weight.grad.abs().max() > (1e-8 if setup.settings.get("depth", 1) < 6 else 0), name


@every_setup
def test_attention_is_a_distribution_over_real_tokens(setup):
    model = fixed_model(setup, SPLIT)
    (batch,) = make_batches(SPLIT, model.features, 100)
    attention = model(batch).attention
    if attention is None:
        assert model.name not in LEADING
        return
    # Two models attend to the context alone, and the last sentence has none.
    total = [1.0] * (len(SPLIT) - 1) + [float(model.name not in ("memnet", "dgedt"))]
    assert attention.sum(1)[batch.examples.argsort()].tolist() == pytest.approx(total, abs=1e-5)
    assert not attention[~batch.token_mask].any()


@every_setup
def test_save_and_reload_agree(setup, tmp_path):
    model = fixed_model(setup, SPLIT)
    save_file(model.state_dict(), tmp_path / "weights.safetensors")
    settings = json.loads(json.dumps(setup.settings))
    reloaded = Setup.of(get_model(model.name)).changed(settings).build(SPLIT).eval()
    assert not torch.equal(logits_of(reloaded, SPLIT), logits_of(model, SPLIT))
    reloaded.load_state_dict(load_file(tmp_path / "weights.safetensors"))
    assert torch.equal(logits_of(reloaded, SPLIT), logits_of(model, SPLIT))


@every_setup
def test_bfloat16_stays_close(setup):
    model = fixed_model(setup, SPLIT)
    # oneDNN's LSTM takes bfloat16 only on processors that have it.
    with (
        torch.backends.mkldnn.flags(enabled=False, allow_tf32=None),
        torch.autocast("cpu", torch.bfloat16),
    ):
        rounded = logits_of(model, SPLIT).float()
    exact = logits_of(model, SPLIT)
    assert (rounded - exact).abs().mean() < 0.05 * exact.abs().mean()


@pytest.mark.parametrize(
    ("name", "changes"),
    [(name, changes) for name, model in MODELS.items() for changes in switches(model)],
    ids=str,
)
def test_each_switch_changes_the_output(name, changes):
    def training_output(**changes):
        model = fixed_model(small(Setup.closest(MODELS[name]), **changes), SPLIT).train()
        torch.manual_seed(0)
        output = model(*make_batches(model.view(SPLIT), model.features, 100))
        return output.logits + output.auxiliary_loss

    assert (training_output(**changes) - training_output()).abs().max() > 1e-5


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        (name, variant)
        for name, model in MODELS.items()
        for variant in ["default", *model.variants]
        if name not in FLOORS and not Setup.of(model, variant).teacher
    ],
)
def test_overfits_a_tiny_set(name, variant):
    changes = {"dropout": 0.0, "learning_rate": 0.005, "batch_size": 10, "most_epochs": 30}
    changes = {"encoder_rate": 0.01, "most_epochs": 30} if name == "roberta" else changes
    setup = small(Setup.of(MODELS[name], variant), **changes, patience=30)
    # From its paper's tiny weights, SDTGCN can settle on one label for both aspects of a sentence.
    setup = setup.changed({"initial_weights": "xavier"})
    trained = train(setup, tiny_dataset(), device="cpu")
    predictor = trained.predictor
    assert predictor.predictions(predictor.batches(SPLIT)).tolist() == SPLIT.labels.tolist()


@pytest.mark.parametrize("name", SETUPS)
def test_logits_are_those_of_the_maths_version(name):
    """If this fails, either mend the model, or raise its `maths` and store the new logits."""
    setup = SETUPS[name]
    logits = logits_of(fixed_model(setup, SPLIT), SPLIT)[3:5].flatten().tolist()
    key = f"{name}, maths {setup.model.maths}"
    stored = json.loads(STORED_LOGITS.read_text()).get(key)
    assert logits == pytest.approx(stored, abs=2e-4, rel=1e-4), json.dumps({key: logits})


def test_tuned_vectors_follow_words_into_another_vocabulary():
    model = fixed_model(small(Setup.of(MODELS["sdtgcn"]), tune_vectors=True), SPLIT.select([0]))
    old = SPLIT.vocabulary
    turned = Vocabulary(old.words[::-1], old.vectors[::-1].copy(), old.scores[::-1])
    moved = Split(SPLIT.sentences, SPLIT.aspects, turned)
    assert torch.equal(logits_of(model, moved), logits_of(model, SPLIT))
    (unseen,) = make_batches(SPLIT.select([9]), model.features, 1)
    assert not model.encoder.corrections(unseen).any()


def test_other_trees_keep_the_words_and_do_not_depend_on_the_split():
    def view(variant, split=SPLIT):
        return small(Setup.of(MODELS["rag-tcgcn"], variant)).build(SPLIT).view(split).sentences

    assert view("chain")[0] == SPLIT.sentences[0]._replace(heads=(-1, 0, 1, 2, 3))
    assert set(view("no-edges")[2].heads) == {-1}
    random = view("random-tree")[2]
    assert random.heads.count(-1) == 1 and random.heads != SPLIT.sentences[2].heads
    assert view("random-tree", SPLIT.select([3])) == [random]


def test_a_shuffled_lexicon_moves_scores_among_the_listed_words():
    model = small(Setup.of(MODELS["sdtgcn"], "shuffled-lexicon")).build(SPLIT)
    true, given = (
        [score for item in all_items(SPLIT) for score in scores(item).tolist()]
        for scores in (lambda item: item.scores, model.scores)
    )
    assert given != true and set(given) <= set(true)
    assert [score == 0 for score in given] == [score == 0 for score in true]


def test_training_and_prediction_both_see_the_other_tree():
    setup = small(Setup.of(MODELS["rag-tcgcn"], "no-edges"), most_epochs=1)
    dataset, rewire = tiny_dataset(), setup.config.rewired
    bare = replace(dataset, splits={name: rewire(split) for name, split in dataset.splits.items()})
    by_setting = train(setup, dataset, device="cpu").predictor
    by_data = train(setup.changed({"tree": "parsed"}), bare, device="cpu").predictor
    assert torch.equal(
        by_setting.logits(by_setting.batches(SPLIT)), by_data.logits(by_data.batches(rewire(SPLIT)))
    )


def test_an_empty_row_gives_zeros():
    nothing = torch.zeros(1, 3, dtype=torch.bool)
    assert not masked_softmax(torch.ones(1, 3), nothing).any()
    assert not masked_mean(torch.ones(1, 3, 2), nothing).any()


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.7)(torch.ones(100_000))
    assert float((dropped == 0).float().mean()) == pytest.approx(0.7, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.02)


def test_sdtgcn_starts_from_the_printed_distribution():
    model = Setup.closest(MODELS["sdtgcn"]).build(SPLIT)
    assert all(0.009 < w.abs().max() <= 0.01 for w in model.parameters() if w.dim() == 2)


@pytest.mark.parametrize("variant", ["default", "no-s", "no-p", "no-w", "depth-4"])
def test_a_setup_knows_its_variant(variant):
    assert Setup.of(MODELS["sdtgcn"], variant).variant == variant


def test_settings_may_be_typed_as_text():
    typed = {"l2": "1e-4", "gating": "False", "depth": "3", "common": "reused"}
    meant = {"l2": 1e-4, "gating": False, "depth": 3, "common": "reused"}
    setup = Setup.of(MODELS["rag-tcgcn"])
    assert setup.changed(typed) == setup.changed(meant)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dept": 2}, "Did you mean 'depth'"),
        ({"depth": 0}, "depth must be at least 1"),
        ({"depth": 1.5}, "depth must be of type int"),
        ({"dropout": 1}, "below 1"),
        ({"gating": "maybe"}, "gating must be of type bool"),
        ({"common": "both"}, "Choose from: shared, reused"),
        ({"heads": 7}, "heads must divide"),
    ],
)
def test_bad_settings_are_named(changes, message):
    with pytest.raises(AbsaError, match=message):
        Setup.of(MODELS["rag-tcgcn"]).changed(changes)
