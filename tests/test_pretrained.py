"""Pretrained encoders, through a tiny one with random weights."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from helpers import ROOT, fixed_model, logits_of, small, tiny_dataset, tiny_encoder, tiny_split
from safetensors.torch import load_file, save_file

from absa_lib.batching.collate import make_batches
from absa_lib.data.corpus import Aspect, Sentence
from absa_lib.errors import AbsaError
from absa_lib.models import LIBRARY, MODELS, model_names, pretrained
from absa_lib.models.pretrained import PretrainedEncoder, spelt_out
from absa_lib.models.setup import Setup
from absa_lib.records.run import Run
from absa_lib.training.learner import up_and_down
from absa_lib.training.trainer import train

SPLIT = tiny_split()
ABLE = [name for name, model in MODELS.items() if hasattr(model.config, "encoder")]


def on_encoder(name, **changes):
    return small(Setup.of(MODELS[name]).with_encoder(tiny_encoder()), **changes)


def one_text(words, start):
    """A split of one text, whose words the tiny split's vocabulary has."""
    blank = ("",) * len(words)
    sentence = Sentence(tuple(words), (-1,) * len(words), blank, blank)
    return replace(SPLIT, sentences=[sentence], aspects=[Aspect(0, start, start + 1, 0)])


@pytest.mark.parametrize("name", ABLE)
def test_a_model_on_an_encoder_ignores_its_batch_and_tunes_the_encoder_gently(name):
    setup = on_encoder(name, most_epochs=1)
    model = fixed_model(setup, SPLIT)
    torch.testing.assert_close(
        logits_of(model, SPLIT, 1), logits_of(model, SPLIT), atol=1e-4, rtol=0
    )
    given = load_file(f"{tiny_encoder()}/model.safetensors")
    tuned = train(setup, tiny_dataset(), device="cpu").predictor.model.encoder.transformer
    moved = {
        key: float((value - given[key]).abs().max()) for key, value in tuned.state_dict().items()
    }
    assert moved["embeddings.word_embeddings.weight"] == 0
    assert 0 < max(moved.values()) < 10 * setup.recipe.encoder_rate


def test_the_encoders_dropout_is_on_from_the_first_update():
    assert all(module.training for module in on_encoder("roberta").build(SPLIT).modules())


def test_a_tokens_state_is_the_mean_of_its_pieces():
    encoder = PretrainedEncoder(tiny_encoder()).eval()
    (batch,) = make_batches(one_text(["tea", ",", "soup"], 0), lambda item: {}, 1)
    pieces = encoder.tokeniser.encode("tea, soup")
    assert pieces.tokens == ["[CLS]", "t", "##e", "##a", ",", "s", "##o", "##u", "##p", "[SEP]"]
    (states,) = encoder.transformer(torch.tensor([pieces.ids])).last_hidden_state
    expected = torch.stack([states[1:4].mean(0), states[4], states[5:9].mean(0)])
    torch.testing.assert_close(encoder(batch)[0], expected)


def test_a_head_gets_states_as_small_as_a_bilstms():
    (batch,) = make_batches(SPLIT, lambda item: {}, len(SPLIT))
    states = on_encoder("sdtgcn").build(SPLIT).encoder.eval()(batch)
    assert states[batch.sentence_mask.bool()].square().mean().sqrt() < 0.4


def test_an_aspect_far_past_the_encoders_limit_is_read_in_its_context(monkeypatch):
    model = fixed_model(on_encoder("roberta"), SPLIT)
    rude, lovely = (one_text(["tea"] * 200 + [word, "staff"], 201) for word in ("rude", "lovely"))
    whole = logits_of(model, rude)
    assert (whole - logits_of(model, lovely)).abs().max() > 1e-5
    assert (model.encoder(*make_batches(rude, model.features, 1)).abs().sum(-1) > 0).all()

    def gradient():
        model.zero_grad()
        model(*make_batches(rude, model.features, 1)).logits.sum().backward()
        return model.encoder.transformer.embeddings.position_embeddings.weight.grad.clone()

    at_once = gradient()
    monkeypatch.setattr(pretrained, "PIECES_AT_ONCE", 100)
    torch.testing.assert_close(logits_of(model, rude), whole)
    torch.testing.assert_close(gradient(), at_once)


def test_words_are_spaced_as_in_running_text():
    words = ["I", "do", "n't", "like", "it", "(", "much", ")", "..."]
    text, spans = spelt_out(words)
    assert text == "I don't like it (much)..."
    assert [text[start:end] for start, end in spans] == words


def test_an_encoder_brings_its_recipe_and_typed_settings_win():
    plain = Setup.of(MODELS["sdtgcn"])
    setup = plain.changed({"encoder": "some/name", "most_epochs": "9"})
    assert (setup.recipe.schedule, setup.recipe.most_epochs) == ("linear", 9)
    assert setup.variant == "encoder=some/name most_epochs=9"
    assert Setup.stored(plain.model, setup.settings) == setup
    assert model_names("all, RoBERTa") == [*LIBRARY, "roberta"]


def test_the_schedule_rises_then_falls():
    shares = np.array([up_and_down(100, done) for done in range(100)])
    assert (shares.argmax(), shares.max()) == (9, 1) and shares.min() > 0
    assert (np.diff(shares[:10]) > 0).all() and (np.diff(shares[9:]) < 0).all()


def test_a_changed_folder_is_another_run(tmp_path):
    folder = shutil.copytree(tiny_encoder(), tmp_path / "encoder")
    run = Run(Setup.of(MODELS["roberta"]).with_encoder(str(folder)), "tiny", {}, 0)
    before = run.data
    (folder / "tokenizer.json").write_text("{}")
    assert run.data != before


def pickled(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def cut(folder):
    weights = load_file(folder / "model.safetensors")
    kept = {key: value.clone() for key, value in weights.items() if "attention" not in key}
    save_file(kept, folder / "model.safetensors")


def without_tokeniser(folder):
    for path in folder.glob("tokenizer*"):
        path.unlink()


def damaged(folder):
    (folder / "model.safetensors").write_bytes(b"half a download")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (pickled, "model.safetensors"),
        (cut, "lacks .* of its weights"),
        (without_tokeniser, "tokeniser"),
        (damaged, "Could not load"),
        (shutil.rmtree, "Could not load"),
    ],
)
def test_a_folder_that_is_no_whole_encoder_is_refused(tmp_path, spoil, message):
    spoil(folder := shutil.copytree(tiny_encoder(), tmp_path / "encoder"))
    with pytest.raises(AbsaError, match=message):
        PretrainedEncoder(str(folder))


def test_a_checkpoint_needs_its_encoder_no_more(absa, tmp_path):
    pd.read_csv(ROOT / "absa_lib/data/sample.csv")[:40].to_csv("mine.csv", index=False)
    shutil.copytree(tiny_encoder(), "encoder")
    line = "--data mine.csv --encoder encoder --epochs 1 --out"
    assert "takes no pretrained encoder" in absa(f"train ian {line} none", fails=True)
    assert "held-out" in absa(f"train rag-tcgcn {line} model")
    before = absa("predict model mine.csv")
    shutil.rmtree("encoder")
    assert absa("predict model mine.csv") == before and before.count(",ok") == 40
