"""Carrying out a plan on this machine, in this process or in workers."""

import logging
import re
import traceback
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing

import torch
from loky.process_executor import TerminatedWorkerError

from textgan_bench.core.errors import InputError
from textgan_bench.launchers.batch import Outcomes, run_batch, run_in_worker
from textgan_bench.launchers.job import record_failure
from textgan_bench.launchers.worker import Worker
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.planning.request import Request
from textgan_bench.planning.schedule import Batch, cpu_batches, gpu_batches
from textgan_bench.results.record import Record

log = logging.getLogger(__name__)


def run_here(
    request: Request, experiment: Experiment, jobs: Sequence[Job], workers: int, gpus: int
) -> list[Record]:
    """Run the jobs and return their records. They use `gpus` GPUs from the experiment's device on."""
    if gpus:
        batches = gpu_batches(jobs, workers, gpus)
        count = min(workers, gpus, len(batches))
        devices = [torch.device("cuda", experiment.device.index + gpu) for gpu in range(count)]
    else:
        batches = cpu_batches(jobs, workers)
        devices = [experiment.device] * min(workers, len(batches))
    outcomes: Outcomes = {}
    if len(devices) > 1:
        outcomes = _run_in_workers(request, batches, devices)
    else:
        for batch in batches:
            outcomes |= run_batch(batch, experiment, request.requested)
    return [outcomes.get(str(job)) or _retry_alone(request, experiment, job) for job in jobs]


def _run_in_workers(request: Request, batches: list[Batch], devices: list[torch.device]) -> Outcomes:
    """One worker for each entry of `devices`, which takes the next batch when it is free."""
    waiting, outcomes = deque(batches), Outcomes()
    running: dict[Future[Outcomes], tuple[Worker, torch.device]] = {}

    def start_next(device: torch.device, worker: Worker | None) -> None:
        batch, neighbours = waiting.popleft(), devices.count(device) - 1
        worker = worker or workers.enter_context(closing(Worker()))
        names = list(map(str, batch.jobs))
        future = worker.submit(run_in_worker, request, device, names, batch.at_once, neighbours)
        running[future] = worker, device

    with ExitStack() as workers:
        for device in devices:
            start_next(device, None)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                worker, device = running.pop(future)
                outcomes |= (made := _outcomes(future))
                healthy = bool(made) and all(made.values())  # after trouble, its GPU may be unusable
                if not (healthy and waiting):
                    worker.close()
                if waiting:
                    start_next(device, worker if healthy else None)
    return outcomes


def _retry_alone(request: Request, experiment: Experiment, job: Job) -> Record:
    log.info("%s: trying again alone, in a new process", job)
    with closing(Worker()) as worker:
        future = worker.submit(run_in_worker, request, experiment.device, [str(job)], last_try=True)
        record = _outcomes(future).get(str(job))
    return record or record_failure(job, experiment, request.requested, _cause(future.exception()))


def _outcomes(future: Future[Outcomes]) -> Outcomes:
    """Empty if the worker crashed. Only wrong input stops the whole command."""
    if isinstance(error := future.exception(), InputError):
        raise error
    return {} if error else future.result()


def _cause(error: BaseException | None) -> str:
    if not isinstance(error, TerminatedWorkerError):
        return "".join(traceback.format_exception_only(error)).strip()
    code = re.search(r"\((-?\d+)\)", str(error))  # loky gives it only in its message, as {SIGKILL(-9)}
    hint = ", as it does when the system runs out of memory" if "SIGKILL" in str(error) else ""
    return f"Its process ended with the code {code[1]}{hint}" if code else "Its process died"
