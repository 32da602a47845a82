"""Train the runs that a folder lacks."""

import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from types import MappingProxyType

from tqdm import tqdm

from absa_lib.data.corpus import Dataset
from absa_lib.errors import AbsaError
from absa_lib.records.execution import Finished, Job
from absa_lib.records.run import Run
from absa_lib.records.store import Store
from absa_lib.study.compute import DEFAULT_COMPUTE, Compute, Outcomes

Keepers = Mapping[Run, Callable[[Finished], object]]
"""Runs whose weights are wanted, and what takes them. Even a recorded one is trained."""
NO_KEEPERS: Keepers = MappingProxyType({})


def breadth_first(runs: Iterable[Run], together: int) -> list[list[Run]]:
    """Groups of seeds to train together. Every cell's first group comes before any second one."""
    cells = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.seed):
        cells[replace(run, seed=0)].append(run)
    groups = (c[i : i + together] for c in cells.values() for i in range(0, len(c), together))
    return sorted(groups, key=lambda group: group[0].seed)


def sweep(
    runs: Iterable[Run],
    store: Store,
    load: Callable[[str], Dataset],
    compute: Compute = DEFAULT_COMPUTE,
    progress: bool = True,
    keep: Keepers = NO_KEEPERS,
) -> int:
    """Train what is missing, and return how many runs that was.

    Each record is stored as its group ends. A failed run is reported once the others are done.
    Runs that fine-tune an encoder come last, since they leave no room for others beside them.
    """
    deadline = time.monotonic() + 60 * (math.inf if compute.minutes is None else compute.minutes)
    work = _Sweep(store, keep, deadline)
    if not (wanted := work.lacking(dict.fromkeys(runs))):
        return 0
    datasets = {name: load(name) for name in dict.fromkeys(run.dataset for run in wanted)}
    store.prepare_folder()
    with tqdm(
        desc="Training", total=len(wanted), unit="run", smoothing=0, disable=not progress
    ) as bar:
        for fine_tunes, suited in ((False, compute), (True, compute.for_encoders())):
            if some := [run for run in wanted if run.setup.fine_tunes == fine_tunes]:
                work.train(some, datasets, suited, bar)
    if work.failures:
        count = f"{len(work.failures)} of {work.trained + len(work.failures)} runs failed."
        raise AbsaError("\n".join([count, *work.failures]))
    return work.trained


class _Sweep:
    """Keeps a pool busy until the deadline, and stores what comes back."""

    def __init__(self, store: Store, keep: Keepers, deadline: float) -> None:
        self.store, self.keep, self.deadline = store, keep, deadline
        self.trained = 0
        self.failures: list[str] = []

    def lacking(self, runs: Iterable[Run]) -> list[Run]:
        return [run for run in runs if run in self.keep or not self.store.find(run)]

    def train(
        self, runs: list[Run], datasets: Mapping[str, Dataset], compute: Compute, bar: "tqdm[int]"
    ) -> None:
        todo = deque(breadth_first(runs, compute.seeds_together()))
        running: dict[Future[Outcomes], list[Run]] = {}
        with compute.pool(len(todo), progress=not bar.disable) as pool:
            while True:
                while todo and len(running) < pool.size() and time.monotonic() < self.deadline:
                    planned = todo.popleft()
                    group = self.lacking(planned)  # another sweep may have got there first
                    bar.update(len(planned) - len(group))
                    if group:
                        dataset = datasets[group[0].dataset]
                        job = Job(group, dataset, compute.device, frozenset(self.keep))
                        running[pool.submit(job)] = group
                if not running:
                    break
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    group, error = running.pop(future), future.exception()
                    outcomes = [error] * len(group) if error else future.result()
                    for run, outcome in zip(group, outcomes, strict=True):
                        self._take(run, outcome)
                    bar.update(len(group))

    def _take(self, run: Run, outcome: Finished | BaseException) -> None:
        if isinstance(outcome, Finished):
            self.trained += self.store.add({run: outcome.record})
            if run in self.keep:
                self.keep[run](outcome)
        else:
            self.failures.append(f"{run}: {type(outcome).__name__}: {outcome}")
