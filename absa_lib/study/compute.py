"""Where a sweep's runs are trained: in this process, in local processes, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from absa_lib.data.corpus import Dataset
from absa_lib.errors import AbsaError
from absa_lib.records.record import Record
from absa_lib.records.run import Run
from absa_lib.training.hardware import Hardware

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Run, Dataset], Future[Record]]
    size: Callable[[], int]
    """How many runs it can take at once. A cluster's workers come and go."""


@dataclass(frozen=True)
class Compute:
    device: str = "auto"
    workers: int = 0
    """Local processes. 0 means one per core on a CPU, and one on a GPU."""
    scheduler: str = ""
    """The address of a Dask scheduler, whose workers then train in place of this machine."""
    minutes: float | None = None
    """No run starts after this long. Those in flight finish."""

    def __post_init__(self) -> None:
        if not self.scheduler:  # a cluster may have a device that this machine lacks
            Hardware.choose(self.device)

    @contextmanager
    def pool(self, runs: int, progress: bool) -> Iterator[Pool]:
        if self.scheduler:
            yield from self._cluster()
        elif (workers := min(self.workers or self._local_workers(), runs)) > 1:
            yield from self._processes(workers)
        else:
            yield Pool(partial(self._here, progress=progress), lambda: 1)

    def _local_workers(self) -> int:
        from joblib import cpu_count

        on_cpu = Hardware.choose(self.device).device.type == "cpu"
        return cpu_count(only_physical_cores=True) if on_cpu else 1

    def _here(self, run: Run, dataset: Dataset, progress: bool) -> Future[Record]:
        future: Future[Record] = Future()
        try:
            future.set_result(run.execute(dataset, self.device, progress))
        except Exception as error:
            future.set_exception(error)
        return future

    def _processes(self, workers: int) -> Iterator[Pool]:
        # Unlike the standard library's pool, this one works in notebooks and in scripts without a
        # main guard, and is replaced if a worker dies.
        from joblib.externals.loky import get_reusable_executor

        executor = partial(get_reusable_executor, workers, env={"OMP_NUM_THREADS": "1"})
        try:
            yield Pool(
                lambda run, data: executor().submit(run.execute, data, self.device), lambda: workers
            )
        except BaseException:
            executor().shutdown(kill_workers=True)
            raise
        executor().shutdown()

    def _cluster(self) -> Iterator[Pool]:
        from distributed import Client

        try:
            client = Client(self.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise AbsaError(f"No Dask scheduler answers at {self.scheduler}.") from error
        with client:
            # The data travels with each task, so the scheduler can rerun it if its worker dies.
            executor = client.get_executor(pure=False)
            yield Pool(
                lambda run, data: executor.submit(partial(run.execute, data, self.device)),
                lambda: max(1, len(client.nthreads())),
            )


DEFAULT_COMPUTE = Compute()
