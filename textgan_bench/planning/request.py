"""What one command asks for, as plain values that another process can carry out."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from textgan_bench.core.errors import InputError
from textgan_bench.core.method import Method
from textgan_bench.core.settings import Budget
from textgan_bench.core.suite import Suite
from textgan_bench.core.task import open_task
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.planning.plan import plan
from textgan_bench.results.suites import StoredSuite


@dataclass(frozen=True)
class Request:
    suite: Suite
    budget: Budget
    store: StoredSuite
    methods: tuple[str | type[Method], ...] = ()
    seeds: int | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    eager: bool = False
    plain: bool = False
    tensorboard: bool = False
    data_dir: Path | None = None
    requested: datetime = field(default_factory=partial(datetime.now, UTC))

    @property
    def results(self) -> Path:
        return self.store.results

    @cached_property
    def jobs(self) -> list[Job]:
        return plan(self.suite, self.budget, self.methods, self.seeds, self.settings)

    def job(self, name: str) -> Job:
        """The job that prints as `name`, which is how processes refer to one."""
        return {str(job): job for job in self.jobs}[name]

    def experiment(self, device: torch.device) -> Experiment:
        """Check the plan and the metrics, which is quick, and then load the data."""
        task = open_task(self.suite, self.data_dir)
        _ = self.jobs, self.suite.evaluation(self.budget), task.columns(), task.axes()
        if task.dataset.untrainable:
            raise InputError(task.dataset.untrainable)
        return Experiment(
            self.suite,
            self.budget,
            task,
            task.dataset,
            self.store,
            device,
            task.oracle(),
            self.eager,
            self.tensorboard,
            plain=self.plain,
        )

    def __getstate__(self) -> dict[str, Any]:
        """Pickle without the jobs: a worker must import plugins' files, and so plans them again."""
        return {name: value for name, value in vars(self).items() if name != "jobs"}
