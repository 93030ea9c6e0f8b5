"""Running a batch of runs in one process."""

import logging
from dataclasses import replace
from datetime import datetime
from functools import partial

import torch

from textgan_bench.launchers.job import execute
from textgan_bench.planning.experiment import Experiment
from textgan_bench.planning.request import Request
from textgan_bench.planning.schedule import Batch
from textgan_bench.results.record import Record
from textgan_bench.training.sharing import side_by_side

Outcomes = dict[str, Record | None]  # by the job's name; None for a run that is to be tried again alone

_loaded: dict[torch.device, tuple[Request, Experiment]] = {}  # a worker plans and reads its data once


def run_batch(
    batch: Batch, experiment: Experiment, requested: datetime, neighbours: int = 0, last_try: bool = False
) -> Outcomes:
    """Run the batch's jobs. `neighbours` is the number of other processes on the same device."""
    at_once = min(batch.at_once, len(batch.jobs))
    experiment = replace(experiment, shared_by=at_once + neighbours)
    runs = [partial(execute, job, experiment, requested, last_try) for job in batch.jobs]
    try:
        with experiment.running():
            _ = experiment.corpus  # made once, before threads ask for it
            records = side_by_side(runs, experiment.device, at_once)
            torch.cuda.empty_cache()
            return dict(zip(map(str, batch.jobs), records, strict=True))
    except torch.AcceleratorError, torch.OutOfMemoryError:
        # After an error in a kernel, this process can do nothing more with its GPU.
        if last_try:
            raise
        return dict.fromkeys(map(str, batch.jobs))


def run_in_worker(
    request: Request,
    device: torch.device,
    names: list[str],
    at_once: int = 1,
    neighbours: int = 0,
    last_try: bool = False,
) -> Outcomes:
    """`run_batch` for jobs given by name: a plugin's class can be known only by importing its file."""
    if device not in _loaded:
        logging.disable()  # the parent has shown the notes on the plan and the data
        try:
            _loaded[device] = request, request.experiment(device)
        finally:
            logging.disable(logging.NOTSET)
    request, experiment = _loaded[device]
    batch = Batch([request.job(name) for name in names], at_once)
    return run_batch(batch, experiment, request.requested, neighbours, last_try)
