"""Where a sweep's runs are trained: in this process, in local processes, or on a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import torch

from absa_lib.errors import AbsaError
from absa_lib.records.execution import Finished, Job
from absa_lib.training.hardware import Hardware

CONNECT_SECONDS = 10
TOGETHER_ON_A_GPU = 20
MOST_TOGETHER = 32
"""Each needs a stream of its own, and PyTorch has this many."""
GPU_BYTES_PER_WORKER = 10 * 2**30

Outcomes = list[Finished | Exception]


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Job], Future[Outcomes]]
    size: Callable[[], int]
    """How many jobs it can take at once. A cluster's workers come and go."""


@dataclass(frozen=True)
class Compute:
    device: str = "auto"
    workers: int = 0
    """Local processes. 0 means one per core, and on a GPU no more than one per 10 GB of it."""
    scheduler: str = ""
    """The address of a Dask scheduler, whose workers then train in place of this machine."""
    minutes: float | None = None
    """No run starts after this long. Those in flight finish."""
    together: int = 0
    """The seeds that one process trains at once. 0 means 1 on a CPU and 20 on a GPU."""

    def __post_init__(self) -> None:
        if not 0 <= self.together <= MOST_TOGETHER:
            raise AbsaError(f"together must be from 0 to {MOST_TOGETHER}, not {self.together}.")
        if not self.scheduler:  # a cluster may have a device that this machine lacks
            Hardware.choose(self.device)

    def seeds_together(self) -> int:
        device = self.device if self.scheduler else Hardware.choose(self.device).device.type
        return self.together or (TOGETHER_ON_A_GPU if device.startswith("cuda") else 1)

    def for_encoders(self) -> "Compute":
        """For runs with a pretrained encoder: one at a time, since each takes gigabytes."""
        return replace(self, together=self.together or 1, workers=self.workers or 1)

    @contextmanager
    def pool(self, jobs: int, progress: bool) -> Iterator[Pool]:
        if self.scheduler:
            yield from self._cluster()
        elif (workers := min(self.workers or self._local_workers(), jobs)) > 1:
            yield from self._processes(workers)
        else:
            yield Pool(partial(self._here, progress=progress), lambda: 1)

    def _local_workers(self) -> int:
        from joblib import cpu_count

        cores, device = (
            int(cpu_count(only_physical_cores=True)),
            Hardware.choose(self.device).device,
        )
        if device.type == "cpu":
            return cores
        # Building batches and recording graphs is the host's work, so a GPU gains from processes.
        memory = torch.cuda.get_device_properties(device).total_memory
        return int(max(1, min(cores, memory // GPU_BYTES_PER_WORKER)))

    def _here(self, job: Job, progress: bool) -> Future[Outcomes]:
        future: Future[Outcomes] = Future()
        try:
            future.set_result(job(progress))
        except Exception as error:
            future.set_exception(error)
        return future

    def _processes(self, workers: int) -> Iterator[Pool]:
        # Unlike the standard library's pool, this one works in notebooks and in scripts without a
        # main guard, and is replaced if a worker dies.
        from joblib.externals.loky import get_reusable_executor

        executor = partial(get_reusable_executor, workers, env={"OMP_NUM_THREADS": "1"})
        try:
            yield Pool(lambda job: executor().submit(job), lambda: workers)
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
                lambda job: executor.submit(partial(job)), lambda: max(1, len(client.nthreads()))
            )


DEFAULT_COMPUTE = Compute()
