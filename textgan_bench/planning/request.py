"""What one command asks for, as plain values that another process can carry out."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from textgan_bench.core.settings import Budget
from textgan_bench.core.suite import Suite
from textgan_bench.metrics.registry import get_metric
from textgan_bench.nn.threads import fixed_threads
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.planning.plan import plan
from textgan_bench.text.corpus import load_dataset


@dataclass(frozen=True)
class Request:
    suite: Suite
    budget: Budget
    methods: tuple[str, ...]
    seeds: int | None
    settings: dict[str, Any]
    eager: bool
    tensorboard: bool
    results: Path
    data_dir: Path | None
    requested: datetime

    @cached_property
    def jobs(self) -> list[Job]:
        return plan(self.suite, self.budget, self.methods, self.seeds, self.settings)

    def job(self, name: str) -> Job:
        """The job that prints as `name`, which is how processes refer to one."""
        return {str(job): job for job in self.jobs}[name]

    def experiment(self, device: torch.device) -> Experiment:
        """Reads the data, once all that is quicker to check has been found right."""
        _ = self.jobs, self.suite.evaluation(self.budget), [get_metric(id) for id in self.suite.metrics]
        with fixed_threads():
            dataset = load_dataset(self.suite, self.data_dir)
        return Experiment(
            self.suite, self.budget, dataset, self.results, device, self.eager, self.tensorboard
        )

    def __getstate__(self) -> dict[str, Any]:
        """Each process plans for itself, since it has to import a plugin's file to know its class."""
        return {name: value for name, value in vars(self).items() if name != "jobs"}
