"""The runs behind each experiment's chapter, from a notebook's `Lab`."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from absa_lib.analysis.choices import Choices
from absa_lib.analysis.entries import entry_of, model_and_variant, setup_of
from absa_lib.analysis.scores import Result
from absa_lib.analysis.significance import Evidence
from absa_lib.analysis.speed import Timings
from absa_lib.analysis.variants import Variants
from absa_lib.analysis.waterfall import own_edition
from absa_lib.data.catalogue import EDITIONS, PARSES, REPARSED
from absa_lib.models import get_model
from absa_lib.models.setup import Setup
from absa_lib.study.lab import Lab
from absa_lib.training.protocols import AS_PUBLISHED, HELD_OUT


def entries(
    lab: Lab,
    names: Sequence[str],
    epochs: int = 0,
    encoder: str = "",
    only: Container[str] | None = None,
) -> list[Result]:
    """The `held-out` results of each MODEL or MODEL/VARIANT, under that variant's name.

    An `encoder` replaces RoBERTa, in those that have it. `only` keeps some of the datasets.
    """
    setups = {name: setup_of(name).with_other_encoder(encoder).limited(epochs) for name in names}
    lab.all_runs(list(setups.values()), only=only)  # one sweep keeps every worker busy
    return [
        Result(model_and_variant(name)[1], record)
        for name, setup in setups.items()
        for _, record in lab.all_runs([setup], only=only)
    ]


def stored(lab: Lab, names: Sequence[str]) -> list[Result]:
    """The same, as far as the study has them. Nothing is trained."""
    return entries(replace(lab, train=False), names)


def variants(
    lab: Lab,
    model: str,
    titles: Mapping[str, str],
    epochs: int = 0,
    reference: str = "",
    encoder: str = "",
) -> Variants:
    """Some variants of a model, by their titles. The reference is the first, unless named."""
    results = entries(lab, [entry_of(model, variant) for variant in titles], epochs, encoder)
    evidence = Evidence(results, lab.answers())
    return Variants(model, titles, reference or next(iter(titles)), results, evidence)


def depths(lab: Lab, model: str, deepest: int, epochs: int = 0) -> Variants:
    """From one layer up, against the paper's own depth."""
    own = Setup.of(get_model(model)).config.depth  # type: ignore[attr-defined]
    layers = range(1, max(deepest, own) + 1)
    titles = {f"depth-{n}": f"{n} layer{'s' * (n > 1)}" for n in layers}
    return variants(lab, model, titles, epochs, f"depth-{own}")


def parses(lab: Lab, model: str, epochs: int = 0) -> Variants:
    """A model on DualGCN's edition of those datasets that have one, with a variant per parse."""
    titles = PARSES | {REPARSED: "spaCy"}
    results: list[Result] = []
    answers = {}
    if names := [name for name, (base, _) in EDITIONS.items() if base in lab.datasets]:
        editions = lab.on(names)
        for _, record in editions.compare([model], epochs):
            base, parse = EDITIONS[record.dataset]
            results.append(Result(parse, replace(record, dataset=base)))
        found = editions.answers()
        answers = {
            base: found[f"{base}-{REPARSED}"] for base, _ in map(EDITIONS.__getitem__, names)
        }
    return Variants(model, titles, REPARSED, results, Evidence(results, answers))


def choices(lab: Lab, results: Sequence[Result], models: Sequence[str]) -> Choices:
    """Some models' results, beside the study's timings of them."""
    timings = Timings.read(lab.study.folder)
    return Choices.of(results, models, lab.answers(), lab.study.answers(), timings)


def planned_editions(lab: Lab, model: str) -> list[Result]:
    """The `as-published` results that the plan has for a model on its own edition of the data."""
    names = [name for dataset in lab.datasets if (name := own_edition(model, dataset))]
    return lab.on(names).planned(model, AS_PUBLISHED) if names else []


def protocols(lab: Lab, model: str, epochs: int = 0) -> list[Result]:
    """A model's results under each protocol, and on its own edition of the data."""
    setup = Setup.of(get_model(model)).limited(epochs)
    results = lab.runs(setup, HELD_OUT) + lab.runs(setup, AS_PUBLISHED)
    if editions := [name for d in lab.datasets if (name := own_edition(model, d))]:
        results += lab.on(editions).runs(setup, AS_PUBLISHED)
    return results
