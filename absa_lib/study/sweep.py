"""Train the runs that a folder lacks."""

from collections.abc import Callable, Iterable, Sequence

from tqdm import tqdm

from absa_lib.data.corpus import Dataset
from absa_lib.errors import AbsaError
from absa_lib.records.run import Run
from absa_lib.records.store import Store
from absa_lib.training.hardware import Hardware


def sweep(
    runs: Iterable[Run],
    store: Store,
    load: Callable[[str], Dataset],
    device: str = "auto",
    workers: int = 0,
    progress: bool = True,
) -> int:
    """Train what is missing, every seed 0 before any seed 1, and return how many runs that was.

    Each record is stored as its run ends. A failed run is reported once the others are done.
    `workers` is a number of processes; 0 means one per core on a CPU, and one on a GPU.
    """
    on_cpu = Hardware.choose(device).device.type == "cpu"
    todo: list[Run] = []
    for run in sorted(store.missing(runs), key=lambda run: run.seed):
        if run not in todo:  # experiments may share a run
            todo.append(run)
    if not todo:
        return 0
    store.prepare_folder()
    datasets = {name: load(name) for name in dict.fromkeys(run.dataset for run in todo)}
    workers = min(workers or (_cores() if on_cpu else 1), len(todo))
    jobs = [(run, datasets[run.dataset], store, device, progress and workers == 1) for run in todo]
    outcomes = (_train(*job) for job in jobs) if workers == 1 else _in_parallel(jobs, workers)
    bar = tqdm(outcomes, "Training", len(todo), unit="run", smoothing=0, disable=not progress)
    if failures := [failure for failure in bar if failure]:
        raise AbsaError("\n".join([f"{len(failures)} of {len(todo)} runs failed.", *failures]))
    return len(todo)


def _train(run: Run, dataset: Dataset, store: Store, device: str, progress: bool) -> str | None:
    try:
        if store.find(run) is None:  # another sweep may have got there first
            store.add(run, run.execute(dataset, device, progress))
    except (AbsaError, RuntimeError) as error:
        return f"{run}: {error}"
    return None


def _in_parallel(jobs: Sequence[tuple[object, ...]], workers: int) -> Iterable[str | None]:
    from joblib import Parallel, delayed

    pool = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    outcomes: Iterable[str | None] = pool(delayed(_train)(*job) for job in jobs)
    return outcomes


def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=True))
