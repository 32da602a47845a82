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
    """

    def lacking(runs: Iterable[Run]) -> list[Run]:
        return [run for run in runs if run in keep or not store.find(run)]

    deadline = time.monotonic() + 60 * (math.inf if compute.minutes is None else compute.minutes)
    if not (wanted := lacking(dict.fromkeys(runs))):
        return 0
    if any(run.setup.fine_tunes for run in wanted):
        compute = compute.for_encoders()
    todo = deque(breadth_first(wanted, compute.seeds_together()))
    datasets = {name: load(name) for name in dict.fromkeys(run.dataset for run in wanted)}
    store.prepare_folder()
    running: dict[Future[Outcomes], list[Run]] = {}
    trained, failures = 0, []
    with (
        compute.pool(len(todo), progress) as pool,
        tqdm(
            desc="Training", total=len(wanted), unit="run", smoothing=0, disable=not progress
        ) as bar,
    ):
        while True:
            while todo and len(running) < pool.size() and time.monotonic() < deadline:
                group = lacking(planned := todo.popleft())  # another sweep may have got there first
                bar.update(len(planned) - len(group))
                if group:
                    job = Job(group, datasets[group[0].dataset], compute.device, frozenset(keep))
                    running[pool.submit(job)] = group
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                group, error = running.pop(future), future.exception()
                outcomes = [error] * len(group) if error else future.result()
                for run, outcome in zip(group, outcomes, strict=True):
                    if isinstance(outcome, Finished):
                        trained += store.add({run: outcome.record})
                        if run in keep:
                            keep[run](outcome)
                    else:
                        failures.append(f"{run}: {type(outcome).__name__}: {outcome}")
                bar.update(len(group))
    if failures:
        count = f"{len(failures)} of {trained + len(failures)} runs failed."
        raise AbsaError("\n".join([count, *failures]))
    return trained
