"""Train the runs that a folder lacks."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from tqdm import tqdm

from absa_lib.data.corpus import Dataset
from absa_lib.errors import AbsaError
from absa_lib.records.record import Record
from absa_lib.records.run import Run
from absa_lib.records.store import Store
from absa_lib.study.compute import DEFAULT_COMPUTE, Compute


def sweep(
    runs: Iterable[Run],
    store: Store,
    load: Callable[[str], Dataset],
    compute: Compute = DEFAULT_COMPUTE,
    progress: bool = True,
) -> int:
    """Train what is missing, every seed 0 before any seed 1, and return how many runs that was.

    Each record is stored as its run ends. A failed run is reported once the others are done.
    """
    deadline = time.monotonic() + 60 * (math.inf if compute.minutes is None else compute.minutes)
    todo = deque(sorted(store.missing(dict.fromkeys(runs)), key=lambda run: run.seed))
    if not todo:
        return 0
    datasets = {name: load(name) for name in dict.fromkeys(run.dataset for run in todo)}
    store.prepare_folder()
    running: dict[Future[Record], Run] = {}
    trained, failures = 0, []
    with (
        compute.pool(len(todo), progress) as pool,
        tqdm(
            desc="Training", total=len(todo), unit="run", smoothing=0, disable=not progress
        ) as bar,
    ):
        while True:
            while todo and len(running) < pool.size() and time.monotonic() < deadline:
                run = todo.popleft()
                if store.find(run):  # another sweep got there first
                    bar.update()
                else:
                    running[pool.submit(run, datasets[run.dataset])] = run
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                run = running.pop(future)
                if error := future.exception():
                    failures.append(f"{run}: {type(error).__name__}: {error}")
                else:
                    trained += store.add({run: future.result()})
                bar.update()
    if failures:
        count = f"{len(failures)} of {trained + len(failures)} runs failed."
        raise AbsaError("\n".join([count, *failures]))
    return trained
