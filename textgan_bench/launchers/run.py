"""Running a whole suite."""

import logging
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import torch

from textgan_bench.core.errors import InputError, require_choice
from textgan_bench.core.method import Method, MethodName
from textgan_bench.core.metric import Metric
from textgan_bench.core.plugins.registry import references
from textgan_bench.core.settings import BUDGETS, Budget
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import MetricNames
from textgan_bench.launchers.forecast import Planned, expected_time, state_of
from textgan_bench.launchers.job import execute_first_row, reuse_stored
from textgan_bench.launchers.pool import run_here
from textgan_bench.launchers.slurm import require_slurm, run_on_slurm
from textgan_bench.launchers.slurm_options import choose_cluster
from textgan_bench.launchers.tensorboard import require_tensorboard
from textgan_bench.nn.device import choose_device, is_plain
from textgan_bench.nn.threads import CPU_THREADS
from textgan_bench.planning.experiment import Experiment, Job, default_budget
from textgan_bench.planning.request import Request
from textgan_bench.planning.schedule import parse_shard, shard_of
from textgan_bench.results.store import results_folder
from textgan_bench.results.suites import StoredSuite

log = logging.getLogger(__name__)


def run(
    suite: str | Path,
    methods: MethodName | Sequence[MethodName] = (),
    *,
    budget: Budget | None = None,
    seeds: int | None = None,
    metrics: MetricNames = (),
    settings: Mapping[str, Any] | None = None,
    device: str | None = None,
    eager: bool = False,
    plain: bool = False,
    jobs: int | None = None,
    shard: str | None = None,
    launcher: Literal["local", "slurm"] = "local",
    slurm: Mapping[str, Any] | None = None,
    dry_run: bool = False,
    tensorboard: bool = False,
    results: str | Path | None = None,
    data_dir: str | Path | None = None,
    column: str | None = None,
    label_column: str | None = None,
    tokenizer: str | None = None,
    max_length: int | None = None,
) -> list[Any]:
    """Train and score what is not yet stored, and return the records, the oracle's or real text's first.

    `metrics` adds columns, `settings` maps METHOD.KEY to a value, as --set does, `shard` is "I/N", and
    `slurm` holds sbatch's options. A dry run stores nothing, and returns each run's (label, seed, state).
    """
    _check_options(budget, jobs, launcher, slurm, tensorboard)
    shard_number, shards = parse_shard("1/1" if shard is None else shard)
    cluster = choose_cluster(slurm or {}, device) if launcher == "slurm" else None
    if cluster and not dry_run:
        require_slurm()
    chosen = cluster.device if cluster else choose_device(device)
    gpus = 0 if chosen.type == "cpu" else 1 if ":" in (device or "") else torch.cuda.device_count()

    # Read the suite and its data.
    loaded = load_suite(
        suite, column=column, label_column=label_column, tokenizer=tokenizer, max_length=max_length
    )
    request = Request(
        suite=replace(loaded, added_metrics=references(Metric, metrics)),
        budget=budget or default_budget(chosen),
        methods=references(Method, methods),
        seeds=seeds,
        settings=dict(settings or {}),
        eager=eager,
        plain=plain or is_plain(),
        tensorboard=tensorboard,
        store=writable(StoredSuite.of(loaded, results_folder(results))),
        data_dir=Path(data_dir) if data_dir else None,
    )
    experiment = request.experiment(chosen)

    # Plan the runs.
    mine = shard_of(request.jobs, experiment, shard_number, shards)
    planned = [Planned(job.label, job.seed, state_of(job, experiment)) for job in mine]
    parallel = (jobs or len(mine)) if cluster else _local_parallelism(jobs or 1, gpus)
    _announce(mine, planned, experiment, parallel, by_default=budget is None)
    if dry_run:
        return planned

    # Train, score and record those that are not stored. Each goes through `job.execute`.
    stored = [reuse_stored(job, experiment, request.requested) for job in mine]
    missing = [job for job, record in zip(mine, stored, strict=True) if not record]
    if cluster:
        first_row, *made = run_on_slurm(request, experiment, missing, cluster, jobs)
    else:
        first_row = execute_first_row(experiment, request.requested)
        made = run_here(request, experiment, missing, jobs or 1, gpus)
    return [first_row, *(record or made.pop(0) for record in stored)]


def _check_options(
    budget: str | None, jobs: int | None, launcher: str, slurm: Mapping[str, Any] | None, tensorboard: bool
) -> None:
    if budget is not None:
        require_choice("budget", budget, BUDGETS)
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs cannot be {jobs}; it is at least 1.")
    require_choice("launcher", launcher, ("local", "slurm"))
    if slurm and launcher != "slurm":
        raise InputError("--slurm has no effect without --launcher slurm.")
    if tensorboard:
        require_tensorboard()


def writable(store: StoredSuite) -> StoredSuite:
    places = (store.folder, store.results, *store.results.absolute().parents)  # the first may be the corpus
    if not (nearest := next(path for path in places if path.exists())).is_dir():
        raise InputError(f"Results cannot be stored in {store.results}: {nearest} is a file.")
    return store


def _local_parallelism(workers: int, gpus: int) -> int:
    """How many runs this machine can work on at full speed."""
    return min(workers, gpus or max(1, (os.cpu_count() or 1) // CPU_THREADS))


def _announce(
    jobs: list[Job], planned: list[Planned], experiment: Experiment, parallel: int, by_default: bool
) -> None:
    """Log the notes on the data, what is left to do, and how long that will take."""
    for note in experiment.dataset.all_notes():
        log.info("%s", note)
    states = Counter(one.state for one in planned)
    counts = ", ".join(f"{count} {state}" for state, count in states.items()) or "none in this shard"
    where = f"{experiment.suite.name} on {experiment.device.type} at the {experiment.budget} budget"
    why = " (the default there; --budget changes it)" if by_default else ""
    log.info("%s%s. Runs: %s.", where, why, counts)
    untrained = [
        job for job, one in zip(jobs, planned, strict=True) if one.state in ("to train", "to resume")
    ]
    if untrained:
        log.info("%s", expected_time(untrained, experiment, parallel))
