"""Which trained model a method starts from, found without training anything."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import torch

from textgan_bench.core.method import Losses, Method, Stage
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.training.randomness import random_stream


class _StageFoundError(Exception):
    """Ends `fit` early."""


class _DryRun:
    """Its phases yield nothing, as finished ones do on resuming."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.stage: type[Method] | None = None

    def phase(self, name: str, steps: int, **options: Any) -> Iterator[int]:
        return iter(())

    def keep(self, **state: Any) -> None:
        pass

    def watch(self, discriminator: torch.nn.Module, realness: object) -> None:
        pass

    def step(self, function: Callable[[], Losses]) -> Callable[[], None]:
        return lambda: None

    def pretrained(self, stage: type[Stage]) -> Stage:
        self.stage = stage
        raise _StageFoundError


def first_stage(job: Job, experiment: Experiment) -> Job | None:
    """The run behind the job's first `run.pretrained`, if it has one."""
    if declared := job.stages():
        return declared[0]
    run = _DryRun(experiment.device)
    # Any other error comes up again in the first trial, which reports it.
    with suppress(Exception), random_stream(job.seed, "dry run", experiment.device):
        job.method(job.settings, experiment.dataset.vocabulary).to(experiment.device).fit(
            experiment.corpus, run
        )
    return job.stage(run.stage) if run.stage else None
