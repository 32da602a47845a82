"""Time training, prediction, parsing and start-up. The book's page on speed gives the method."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch
from tqdm import tqdm

from absa_lib.analysis.speed import Timings
from absa_lib.data.corpus import Dataset, Split
from absa_lib.data.examples import Example
from absa_lib.models import PAPERS, get_model
from absa_lib.models.settings import TaughtRecipe
from absa_lib.models.setup import Setup
from absa_lib.text.prepare import parse_examples
from absa_lib.training.hardware import Hardware
from absa_lib.training.learner import Learner
from absa_lib.training.lessons import with_lessons
from absa_lib.training.trainer import train

SCALES = (1, 3, 10)
ROWS = 20_000
"""Of the file that prediction from raw text is timed on."""


def seconds(work: Callable[[], object], device: torch.device | None = None) -> float:
    started = time.perf_counter()
    work()
    if device and device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter() - started


def throughput(model: str, dataset: Dataset, device: str, together: int) -> dict[str, float]:
    """Examples a second over an epoch of the whole training set, and over the test set."""
    setup = Setup.of(get_model(model))
    hardware = replace(Hardware.choose(device).suited_to(setup), every_thread=False)
    splits = {name: dataset.splits[name] for name in ("train", "test")}
    learners: list[Learner] = []

    def each(work: Callable[[Learner], object]) -> float:
        def turns() -> None:
            for learner in learners:
                with learner.lane.turn():
                    work(learner)

        # On a GPU, the third pass is the first that only replays.
        passes = 3 if hardware.device.type == "cuda" else 1
        return [seconds(turns, hardware.device) for _ in range(passes)][-1]

    together = 1 if setup.encoder else together
    with hardware.exclusive():
        for seed in range(together):
            lane = hardware.lane(seed, setup)
            with lane.turn():
                learners.append(Learner(setup, splits, seed, hardware, lane))
        each(lambda learner: learner.update(0))
        training = each(lambda learner: list(map(learner.update, learner.shuffled())))
        for learner in learners:  # a saved model predicts in float32
            learner.predictor = replace(
                learner.predictor, hardware=replace(hardware, bfloat16=False)
            )
        prediction = each(lambda learner: learner.predict("test"))
    measured: dict[str, float] = {
        "parameters": sum(weight.numel() for weight in learners[0].model.parameters()),
        "training": round(together * len(splits["train"]) / training),
        "prediction": round(together * len(splits["test"]) / prediction),
    }
    if isinstance(setup.recipe, TaughtRecipe):
        whole = with_lessons(splits["train"], setup.recipe, np.random.default_rng(0))
        measured["lessons"] = len(whole) - len(splits["train"])
    return measured


def repeated(dataset: Dataset, times: int) -> Dataset:
    """With each training sentence this many times over."""
    split = dataset.splits["train"]
    aspects = [
        aspect._replace(sentence=aspect.sentence + copy * len(split.sentences))
        for copy in range(times)
        for aspect in split.aspects
    ]
    larger = Split(list(split.sentences) * times, aspects, split.vocabulary)
    return replace(
        dataset, splits=dataset.splits | {"train": larger}, folds=tuple(dataset.folds) * times
    )


def one_epoch(dataset: Dataset, times: int) -> dict[str, float]:
    """A whole run of SDTGCN, cut to one epoch. Call it in a new process, for its peak memory."""
    import resource

    dataset, setup = repeated(dataset, times), Setup.of(get_model(PAPERS[0])).limited(1)
    taken = seconds(lambda: train(setup, dataset, device="cpu"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # bytes on macOS, else kilobytes
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    examples = len(dataset.splits["train"])
    return {"examples": examples, "seconds": round(taken, 1), "megabytes": round(megabytes)}


def scaling(dataset: Dataset, scales: Sequence[int]) -> list[dict[str, float]]:
    # A process spawned from this one would inherit its peak memory.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as fresh:
        return [fresh.submit(one_epoch, dataset, times).result() for times in scales]


@contextmanager
def _commands() -> Iterator[tuple[Path, Callable[[str], float]]]:
    """A scratch folder, and a way to time `absa` in it with a cache that starts empty."""
    with TemporaryDirectory() as folder:
        variables = os.environ | {"ABSA_CACHE_DIR": str(Path(folder, "cache"))}

        def absa(line: str) -> float:
            command = [sys.executable, "-m", "absa_lib", *line.split()]
            return seconds(
                lambda: subprocess.run(
                    command, cwd=folder, env=variables, capture_output=True, check=True
                )
            )

        yield Path(folder), absa


def tasks(split: Split, rows: int) -> dict[str, float]:
    """Start-up, and work on raw text: a split's sentences, each made distinct by a number."""
    examples = []
    for row in range(rows):
        sentence, start, stop, _ = split.aspects[row % len(split)]
        words = split.sentences[sentence].words
        before, aspect = " ".join(["", *words[:start], ""]), " ".join(words[start:stop])
        text = f"{before}{aspect} {' '.join(words[stop:])} {row}"
        examples.append(Example(text, len(before), len(before) + len(aspect)))
    parse_examples(examples[:1])  # loads the parser
    some = examples[: rows // 10]
    timed = {f"Tokenise and parse {len(some):,} sentences": seconds(lambda: parse_examples(some))}
    with _commands() as (folder, absa):
        table = pd.DataFrame([(e.text, e.start, e.end) for e in examples])
        for name, part in (("one.csv", table[:1]), ("all.csv", table)):
            part.to_csv(folder / name, header=["text", "start", "end"], index=False)
        one_epoch = f"train {PAPERS[0]} --data sample --epochs 1 --out"
        timed |= {
            "absa --help": absa("--help"),
            "absa train, one epoch of the sample, cold cache": absa(f"{one_epoch} cold"),
            "The same, warm cache": absa(f"{one_epoch} warm"),
            "absa predict, one row": absa("predict warm one.csv"),
            f"absa predict, {rows:,} rows": absa("predict warm all.csv"),
        }
    return {task: round(taken, 2) for task, taken in timed.items()}


def benchmark(
    models: Sequence[str],
    dataset: Dataset,
    device: str,
    together: int,
    large: Dataset | None = None,
) -> Timings:
    """Each model's throughput. With a `large` dataset to scale up, all the rest too."""
    machine = Hardware.choose(device).describe() | {
        "torch": str(torch.__version__),
        "cores": str(os.cpu_count()),
        "together": str(together),
    }
    timings = Timings(machine, dataset.name, len(dataset.splits["train"]))
    for model in tqdm(models, "Timing", unit="model"):
        timings.models[model] = throughput(model, dataset, device, together)
    if large:
        timings.tasks = tasks(dataset.splits["train"], ROWS)
        timings.scale = scaling(large, SCALES)
    return timings
