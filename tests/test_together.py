"""Many seeds at once, as on a GPU. All but the CUDA tests run on a CPU."""

from dataclasses import replace

import pytest
import torch
from helpers import fixed_model, small, tiny_dataset, tiny_split

from absa_lib.batching.collate import make_batches
from absa_lib.errors import AbsaError
from absa_lib.models import LIBRARY, MODELS
from absa_lib.models.setup import Setup
from absa_lib.training.hardware import Hardware
from absa_lib.training.lane import CudaLane, Lane
from absa_lib.training.learner import Learner
from absa_lib.training.trainer import train, train_together

SETUP = small(Setup.of(MODELS["rag-tcgcn"]), learning_rate=0.02, least_epochs=1, patience=2)
REPLAYED = (*LIBRARY, "compact")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("protocol", ["held-out", "as-published"])
def test_seeds_together_equal_seeds_apart_with_dropout_on(protocol):
    seeds, dataset = [0, 1, 2, 3], tiny_dataset()
    together = train_together(SETUP, dataset, seeds, protocol, "cpu")
    assert len({len(trained.curve["loss"]) for trained in together}) > 1  # each stops by itself
    for seed, trained in zip(seeds, together, strict=True):
        apart = train(SETUP, dataset, seed, protocol, "cpu")
        assert (trained.curve, trained.epoch) == (apart.curve, apart.epoch)
        assert trained.predictor.model.to_safetensors() == apart.predictor.model.to_safetensors()


def test_a_seed_that_diverges_leaves_the_others_whole(monkeypatch):
    expected, build = train(SETUP, tiny_dataset(), 1, device="cpu").curve, Learner.__init__

    def spoilt(self, setup, splits, seed, *others):
        build(
            self,
            setup.changed({"learning_rate": 1e30}) if seed == 0 else setup,
            splits,
            seed,
            *others,
        )

    monkeypatch.setattr(Learner, "__init__", spoilt)
    failed, trained = train_together(SETUP, tiny_dataset(), [0, 1], device="cpu")
    assert isinstance(failed, AbsaError)
    assert trained.curve == expected


def run_without_values(setup):
    """On the `meta` device tensors have shapes alone, so reading a value or a host tensor fails."""
    splits = {"train": tiny_split(), "test": tiny_split()}
    learner = Learner(setup, splits, 0, Hardware(torch.device("meta"), bfloat16=False), Lane(0))
    learner.loss(learner.batches[0]).backward()
    learner.predict("test")
    return learner.model


@pytest.mark.parametrize("name", REPLAYED)
def test_a_step_asks_the_device_for_no_value(name):
    model = run_without_values(small(Setup.of(MODELS[name])))
    assert all(weight.grad.is_meta for weight in model.parameters())


def test_that_check_catches_a_step_that_does():
    class Nosy(MODELS["bilstm"]):
        def forward(self, batch):
            return super().forward(batch) if batch.sentence_mask.any() else None

    with pytest.raises(RuntimeError, match="meta"):
        run_without_values(replace(small(Setup.of(MODELS["bilstm"])), model=Nosy))


@needs_cuda
@pytest.mark.parametrize("name", REPLAYED)
def test_cuda_gives_the_logits_of_a_cpu(name):
    model = fixed_model(small(Setup.of(MODELS[name])), tiny_split())
    expected = model(*make_batches(tiny_split(), model.features, 100)).logits
    found = model.cuda()(*make_batches(tiny_split(), model.features, 100, "cuda")).logits
    torch.testing.assert_close(found.cpu(), expected, atol=1e-2, rtol=1e-2)  # cuDNN uses TF32


@needs_cuda
@pytest.mark.parametrize("name", REPLAYED)
def test_on_cuda_seeds_replayed_together_equal_seeds_run_plainly_apart(name, monkeypatch):
    setup = small(Setup.of(MODELS[name]), most_epochs=4)
    setup = setup.changed({key: 0.0 for key in setup.settings if "dropout" in key})
    together = train_together(setup, tiny_dataset(), [0, 1, 2], device="cuda")
    monkeypatch.setattr(CudaLane, "do", Lane.do)
    for seed, trained in enumerate(together):
        apart = train(setup, tiny_dataset(), seed, device="cuda")
        assert trained.curve["loss"] == pytest.approx(apart.curve["loss"], abs=1e-3)


@needs_cuda
def test_on_cuda_each_replay_draws_new_numbers_from_its_own_seed():
    def draws(seed, other):
        device = torch.device("cuda")
        lanes, out, seen = [CudaLane(n, device, True) for n in (seed, other)], [], []
        for lane in lanes:
            with lane.turn():
                out.append(torch.zeros((), device=device))
        for _ in range(4):
            for lane, number in zip(lanes, out, strict=True):
                with lane.turn():
                    lane.do("draw", number.uniform_)
                    seen.append(float(number))
        return seen[::2]

    assert len(set(draws(0, 1))) == 4
    assert draws(0, 1) == draws(0, 2) != draws(1, 0)
