"""Sweeps in this process, in local processes and on a local Dask cluster."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from types import SimpleNamespace

import pytest
from distributed import LocalCluster
from helpers import small, tiny_dataset, tiny_encoder

from absa_lib.errors import AbsaError
from absa_lib.models import MODELS
from absa_lib.models.setup import Setup
from absa_lib.records.execution import Job
from absa_lib.records.run import Run
from absa_lib.records.store import Store
from absa_lib.study.compute import Compute
from absa_lib.study.sweep import breadth_first, sweep

DATASET = tiny_dataset()
SETUP = small(Setup.of(MODELS["asgcn"]), most_epochs=3)
RUNS = [Run(SETUP, "tiny", DATASET.provenance, seed) for seed in range(4)]


def run_sweep(runs, folder, workers=1, **options):
    compute = Compute("cpu", workers, **options)
    return sweep(runs, Store(folder), lambda name: DATASET, compute, progress=False)


def curves(folder):
    return {record.seed: record.curve for record in Store(folder)}


@pytest.fixture(scope="module")
def expected():
    return {run.seed: Job([run], DATASET, "cpu")()[0].record.curve for run in RUNS}


def fatal_once(run, marker):
    """A run that kills the first process to take it."""

    parent = os.getpid()

    @dataclass(frozen=True)
    class Fatal(Run):
        @property
        def data(self):
            if os.getpid() != parent and not marker.exists():
                marker.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return Run.data.fget(self)

    return Fatal(run.setup, run.dataset, run.provenance, run.seed)


def test_every_cell_gets_seed_0_first_and_a_shared_run_is_trained_once(tmp_path):
    deeper = [replace(run, setup=SETUP.changed({"depth": 3})) for run in RUNS[:2]]
    assert run_sweep(RUNS[:2] + deeper + RUNS[:2], tmp_path) == 4
    assert [record.seed for record in Store(tmp_path)] == [0, 0, 1, 1]


def test_seeds_in_groups_give_the_records_of_seeds_apart(tmp_path, expected):
    deeper = [replace(run, setup=SETUP.changed({"depth": 3})) for run in RUNS]
    groups = breadth_first(RUNS + deeper, together=3)
    assert groups == [RUNS[:3], deeper[:3], RUNS[3:], deeper[3:]]
    assert run_sweep(RUNS, tmp_path, together=3) == len(RUNS)
    assert curves(tmp_path) == expected


def test_a_run_with_an_encoder_comes_last_and_leaves_the_others_together(tmp_path, monkeypatch):
    groups, execute = [], Job.__call__

    def watched(job, *arguments):
        groups.append(job.runs)
        return execute(job, *arguments)

    monkeypatch.setattr(Job, "__call__", watched)
    monkeypatch.setattr(Compute, "seeds_together", lambda self: self.together or 20)  # as on a GPU
    heavy = [replace(run, setup=SETUP.with_encoder(tiny_encoder()).limited(1)) for run in RUNS[:2]]
    assert run_sweep(heavy + RUNS[:2], tmp_path) == 4
    assert groups == [RUNS[:2], heavy[:1], heavy[1:]]


def test_an_interrupted_sweep_resumes_to_the_same_results(tmp_path, monkeypatch, expected):
    execute = Job.__call__

    def interrupted(job, *arguments):
        if job.runs[0].seed == 2:
            raise KeyboardInterrupt
        return execute(job, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Job, "__call__", interrupted)
        run_sweep(RUNS, tmp_path)
    assert run_sweep(RUNS, tmp_path) == 2
    assert curves(tmp_path) == expected


def test_no_run_starts_after_the_time_budget(tmp_path, monkeypatch):
    # A clock on which each finished run takes a minute.
    clock = SimpleNamespace(monotonic=lambda: 60 * len(curves(tmp_path)))
    monkeypatch.setattr("absa_lib.study.sweep.time", clock)
    assert run_sweep(RUNS, tmp_path, minutes=1.5) == 2


def test_a_failed_run_does_not_stop_the_rest(tmp_path):
    doomed = replace(RUNS[0], setup=SETUP.changed({"learning_rate": 1e30}))
    with pytest.raises(AbsaError, match=r"1 of 2 runs failed\.\nasgcn .* seed 0: .*diverged"):
        run_sweep([doomed, RUNS[0]], tmp_path)
    assert Store(tmp_path).missing([doomed, RUNS[0]]) == [doomed]


def test_two_sweeps_on_one_folder(tmp_path, expected):
    with ThreadPoolExecutor(2) as threads:
        assert sum(threads.map(run_sweep, [RUNS, RUNS], [tmp_path] * 2)) == len(RUNS)
    assert len(list(Store(tmp_path))) == len(RUNS)
    assert curves(tmp_path) == expected


def test_local_processes_go_on_after_one_is_killed(tmp_path, expected):
    with pytest.raises(AbsaError, match=r"[12] of 4 runs failed"):
        run_sweep([fatal_once(RUNS[0], tmp_path / "killed"), *RUNS[1:]], tmp_path, workers=2)
    assert run_sweep(RUNS, tmp_path) in (1, 2)  # only the runs in flight were lost
    assert curves(tmp_path) == expected


def test_a_cluster_reruns_the_run_of_a_killed_worker(tmp_path, expected):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    runs = [fatal_once(RUNS[0], tmp_path / "killed"), *RUNS[1:]]
    with LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster:
        assert run_sweep(runs, tmp_path, scheduler=cluster.scheduler_address) == len(RUNS)
    assert (tmp_path / "killed").exists()
    assert curves(tmp_path) == expected


def test_a_scheduler_that_does_not_answer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("absa_lib.study.compute.CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(AbsaError, match=f"No Dask scheduler answers at {address}"):
            run_sweep(RUNS, tmp_path, scheduler=address)
