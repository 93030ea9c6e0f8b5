"""Dividing a plan between machines, and between one machine's processes. No result depends on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from textgan_bench.core.errors import InputError
from textgan_bench.planning.experiment import Experiment, Job

SEEDS_AT_ONCE = 5


@dataclass(frozen=True)
class Batch:
    """Jobs for one process, which runs up to `at_once` of them concurrently."""

    jobs: list[Job]
    at_once: int = 1


def parse_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", str(text).strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(f"--shard {text}: write I/N with I from 1 to N, such as 1/4.")
    return int(match[1]), int(match[2])


def shard_of(jobs: Sequence[Job], experiment: Experiment, number: int, count: int) -> list[Job]:
    """One shard's jobs. Those that share a pre-training run stay together, unless a shard would be empty.

    It depends on the plan alone, so machines agree on it whatever each has stored.
    """
    groups: dict[object, list[Job]] = {}
    for job in jobs:
        groups.setdefault(experiment.folder([*job.stages(), job][0]), []).append(job)
    shards: list[list[Job]] = [[] for _ in range(min(count, len(jobs)))]
    for group in sorted(_split_until(len(shards), list(groups.values())), key=len, reverse=True):
        min(shards, key=len).extend(group)
    return [job for job in jobs if number <= len(shards) and job in shards[number - 1]]


def cpu_batches(jobs: Sequence[Job], workers: int) -> list[Batch]:
    """One batch for each job. With several workers, jobs that need a pre-training run go last."""
    return [Batch([job]) for job in (_stages_first(jobs) if workers > 1 else jobs)]


def gpu_batches(jobs: Sequence[Job], workers: int, gpus: int) -> list[Batch]:
    """One batch for each row's seeds or, with more workers than GPUs, one for each GPU."""
    by_row = _stages_first(sorted(jobs, key=lambda job: (job.position, job.label)))
    if workers > gpus:
        shares = [len(range(gpu, workers, gpus)) for gpu in range(gpus)]
        gpu_of = [index % workers % gpus for index in range(len(by_row))]
        batches = [
            Batch([job for job, place in zip(by_row, gpu_of, strict=True) if place == gpu], share)
            for gpu, share in enumerate(shares)
        ]
        return [batch for batch in batches if batch.jobs]
    rows: dict[str, list[Job]] = {}
    for job in by_row:
        rows.setdefault(job.label, []).append(job)
    return [Batch(row, SEEDS_AT_ONCE) for row in _split_until(min(workers, len(jobs)), list(rows.values()))]


def _stages_first(jobs: Sequence[Job]) -> list[Job]:
    return sorted(jobs, key=lambda job: bool(job.method.starts_from))


def _split_until(count: int, groups: list[list[Job]]) -> list[list[Job]]:
    """Halve the largest group until there are enough."""
    while len(groups) < count:
        at = groups.index(largest := max(groups, key=len))
        groups[at : at + 1] = largest[: len(largest) // 2], largest[len(largest) // 2 :]
    return groups
