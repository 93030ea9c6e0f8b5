"""Carrying out a plan on this machine, in this process or in workers."""

import json
import logging
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, suppress

import torch

from textgan_bench.core import progress
from textgan_bench.core.errors import InputError
from textgan_bench.launchers.batch import work
from textgan_bench.launchers.job import record_failure
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.planning.request import Request
from textgan_bench.planning.schedule import Batch, cpu_batches, gpu_batches
from textgan_bench.results.record import Record

Outcomes = dict[str, Record | None]  # by the job's name

log = logging.getLogger(__name__)


class Worker:
    """A process on one device, started afresh after any trouble.

    It is no `multiprocessing` process, which would run the user's own script again from its top.
    """

    def __init__(self, request: Request, device: torch.device, neighbours: int = 0) -> None:
        self.request, self.device, self.neighbours = request, device, neighbours
        self.process: subprocess.Popen[bytes] | None = None
        self.exit_code: int | None = None
        self.closed = False

    def work(self, batch: Batch, last_try: bool = False) -> list[Record | None]:
        requests: list[object] = [(list(map(str, batch.jobs)), batch.at_once, self.neighbours, last_try)]
        if self.process is None:
            self.process = self._started()
            requests.insert(0, (self.request, self.device))
        process = self.process
        assert process.stdin
        with suppress(OSError):  # a dead worker shows by its silence
            process.stdin.write(b"".join(map(pickle.dumps, requests)))
            process.stdin.flush()
        records = None if self.closed else self._answer(process)
        if not records or not all(records):
            self._stop()
        return records or [None] * len(batch.jobs)

    def _started(self) -> subprocess.Popen[bytes]:
        # Threads that spin while they wait would take the cores from the other workers.
        environment = {"OMP_WAIT_POLICY": "PASSIVE"} | dict(os.environ)
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        command = [sys.executable, "-P", "-m", "textgan_bench.launchers.worker"]
        # In a session of its own, Ctrl-C reaches it only by way of this process.
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)

    def _answer(self, process: subprocess.Popen[bytes]) -> list[Record | None] | None:
        shown = set()
        try:
            for line in process.stdout or ():
                match json.loads(line) if line.endswith(b"\n") else None:
                    case ["note", level, text]:
                        log.log(level, "%s", text)
                    case ["show", title, done, steps]:
                        shown.add(title)
                        progress.display.show(title, done, steps)
                    case ["hide", title]:
                        progress.display.hide(title)
                    case ["refused", message]:
                        raise InputError(message)
                    case ["done", records]:
                        return [record and Record.model_validate_json(record) for record in records]
            process.wait()
            return None
        finally:
            for title in shown:
                progress.display.hide(title)

    def _stop(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(OSError), process:
                process.kill()
            self.exit_code = process.wait()

    def close(self) -> None:
        self.closed = True
        self._stop()


def run_here(
    request: Request, experiment: Experiment, jobs: Sequence[Job], workers: int, gpus: int
) -> list[Record]:
    """`gpus` counts from the experiment's device, and is zero on a CPU."""
    if gpus:
        batches = gpu_batches(jobs, workers, gpus)
        count = min(workers, gpus, len(batches))
        devices = [torch.device("cuda", experiment.device.index + gpu) for gpu in range(count)]
    else:
        batches = cpu_batches(jobs, workers)
        devices = [experiment.device] * min(workers, len(batches))
    outcomes: Outcomes = {}
    if len(devices) > 1:
        outcomes = _in_workers(request, batches, devices)
    else:
        for batch in batches:
            outcomes |= zip(map(str, batch.jobs), work(batch, experiment, request.requested), strict=True)
    return [outcomes[str(job)] or _alone(request, experiment, job) for job in jobs]


def _in_workers(request: Request, batches: list[Batch], devices: list[torch.device]) -> Outcomes:
    waiting = deque(batches)
    outcomes: Outcomes = {}

    def serve(worker: Worker) -> None:
        while not worker.closed:
            try:
                batch = waiting.popleft()
            except IndexError:
                return worker.close()
            outcomes.update(zip(map(str, batch.jobs), worker.work(batch), strict=True))

    with ThreadPoolExecutor(len(devices)) as threads, ExitStack() as workers:
        hired = [
            workers.enter_context(closing(Worker(request, one, devices.count(one) - 1))) for one in devices
        ]
        for served in as_completed([threads.submit(serve, worker) for worker in hired]):
            served.result()
    return outcomes


def _alone(request: Request, experiment: Experiment, job: Job) -> Record:
    log.info("%s: trying again alone, in a new process", job)
    with closing(Worker(request, experiment.device)) as worker:
        (record,) = worker.work(Batch([job]), last_try=True)
    hint = ", as it does when the system runs out of memory" if worker.exit_code == -9 else ""
    cause = f"Its process ended with the code {worker.exit_code}{hint}"
    return record or record_failure(job, experiment, request.requested, cause)
