"""One process's work on a batch of runs."""

from dataclasses import replace
from datetime import datetime
from functools import partial

import torch

from textgan_bench.launchers.job import execute
from textgan_bench.nn.threads import fixed_threads
from textgan_bench.planning.experiment import Experiment
from textgan_bench.planning.schedule import Batch
from textgan_bench.results.record import Record
from textgan_bench.training.sharing import side_by_side


def work(
    batch: Batch, experiment: Experiment, requested: datetime, neighbours: int = 0, last_try: bool = False
) -> list[Record | None]:
    """None stands for a run that is to be tried again alone. `neighbours` run in other processes."""
    at_once = min(batch.at_once, len(batch.jobs))
    experiment = replace(experiment, shared_by=at_once + neighbours)
    tasks = [partial(execute, job, experiment, requested, last_try) for job in batch.jobs]
    try:
        with fixed_threads():
            if experiment.device.type == "cuda":
                torch.cuda.set_device(experiment.device)
            _ = experiment.corpus, experiment.oracle  # made once, before threads ask for them
            records = side_by_side(tasks, experiment.device, at_once)
            torch.cuda.empty_cache()
            return records
    except torch.AcceleratorError, torch.OutOfMemoryError:
        # After an error in a kernel, this process can do nothing more with its GPU.
        if last_try:
            raise
        return [None] * len(tasks)
