"""Carrying out a plan as Slurm arrays, through submitit: the shared stages, and then the runs."""

import getpass
import logging
import os
import signal
import subprocess
import traceback
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from shutil import which
from tempfile import mkdtemp
from time import monotonic, sleep
from typing import Any, Literal

from textgan_bench.core.errors import InputError, require_extra
from textgan_bench.launchers.job import execute_first_row, record_failure
from textgan_bench.launchers.pool import run_here
from textgan_bench.launchers.slurm_options import Cluster
from textgan_bench.nn.device import choose_device
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.planning.request import Request
from textgan_bench.planning.schedule import cpu_batches, gpu_batches
from textgan_bench.results.record import Record
from textgan_bench.training.locks import locked
from textgan_bench.training.train import TRAINING, trained

MAX_REQUEUES = 100  # of one element, at its time limit
QUEUE_SECONDS = 10  # between two calls of squeue

log = logging.getLogger(__name__)


@dataclass
class ArrayElement:
    """The work of one element of a job array. Submitit pickles it, and calls it on a node."""

    request: Request
    device: str
    kind: Literal["first row", "stages", "runs"]
    names: list[str]  # of the runs; for "stages", of one run that starts from them

    def __call__(self) -> list[Record] | InputError:
        logging.basicConfig(format="%(message)s")
        logging.getLogger("textgan_bench").setLevel(logging.INFO)
        _exit_when_requeued()
        try:
            experiment = self.request.experiment(choose_device(self.device))
            jobs = [self.request.job(name) for name in self.names]
            if self.kind == "first row":
                return [execute_first_row(experiment, self.request.requested)]
            if self.kind == "runs":
                return run_here(self.request, experiment, jobs, 1, gpus=int(self.device == "cuda"))
            for stage in jobs[0].stages():
                with locked(experiment.folder(stage)), experiment.running():
                    trained(stage, experiment)
            return []
        except InputError as error:
            return error

    def checkpoint(self) -> Any:
        """Tell submitit to requeue this element unchanged, since its state is in the results folder."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self)


def _exit_when_requeued() -> None:
    """Submitit's signal handler raises SystemExit, which would be recorded as the method's failure."""
    number = signal.Signals[f"SIG{os.environ.get('SUBMITIT_PREEMPT_SIGNAL', 'USR2')}"]
    requeue: Any = signal.getsignal(number)

    def handle(*arguments: object) -> None:
        try:
            requeue(*arguments)
        except SystemExit as stop:
            os._exit(int(stop.code or 0))
        except Exception:
            traceback.print_exc()
            os._exit(1)

    signal.signal(number, handle)


def require_slurm() -> None:
    require_extra("--launcher slurm", "slurm", ["submitit"])
    if not which("sbatch"):
        raise InputError("--launcher slurm needs Slurm, and there is no sbatch on the PATH.")


def run_on_slurm(
    request: Request, experiment: Experiment, jobs: Sequence[Job], cluster: Cluster, at_once: int | None
) -> list[Record]:
    """Submit the jobs and wait. Returns the first row's record, then theirs. Ctrl-C cancels them."""
    if not jobs:  # all are stored, and this machine may have no GPU
        return [execute_first_row(replace(experiment, device=choose_device("cpu")), request.requested)]
    device, folder = cluster.device.type, _private_folder(request)
    batches = gpu_batches(jobs, 1, 1) if device == "cuda" else cpu_batches(jobs, 1)
    shared = _jobs_for_shared_stages(jobs, experiment)
    first = [ArrayElement(request, device, "stages", [str(job)]) for job in shared]
    second = [ArrayElement(request, device, "first row", [])]
    second += [ArrayElement(request, device, "runs", list(map(str, batch.jobs))) for batch in batches]
    submitted: list[Any] = []
    try:
        for elements in filter(None, [first, second]):
            after = {"dependency": f"afterany:{_array_id(submitted[0])}"} if submitted else {}
            submitted += _submit(_executor(folder, cluster, at_once, after), elements)
            array = _array_id(submitted[-1])
            log.info("Submitted job %s, with %d tasks. Logs: %s", array, len(elements), folder)
        _wait(submitted[len(first) :])
    except KeyboardInterrupt, InputError:
        for task in submitted:
            task.cancel(check=False)
        raise

    first_row, *runs = submitted[len(first) :]
    records: dict[str, Record] = {}
    for batch, task in zip(batches, runs, strict=True):
        made = _records(task) or [
            record_failure(job, experiment, request.requested, _no_result(task)) for job in batch.jobs
        ]
        records |= dict(zip(map(str, batch.jobs), made, strict=True))
    if not (first_record := _records(first_row)):
        raise OSError(f"The table's first row is missing. {_no_result(first_row)}")
    return [*first_record, *(records[str(job)] for job in jobs)]


def _jobs_for_shared_stages(jobs: Sequence[Job], experiment: Experiment) -> list[Job]:
    """One job for each untrained stage that several runs need. Trained first, it keeps no node waiting."""
    users = {experiment.folder(stage): job for job in jobs for stage in job.stages()}
    needs = Counter(experiment.folder(one) for job in jobs for one in (job, *job.stages()))
    return [job for folder, job in users.items() if needs[folder] > 1 and not (folder / TRAINING).exists()]


def _private_folder(request: Request) -> Path:
    """A new folder for submitit's logs and pickles, so that none from another user or command is loaded."""
    (parent := request.results / ".slurm").mkdir(parents=True, exist_ok=True)
    return Path(mkdtemp(prefix=f"{request.requested:%Y%m%d-%H%M%S}-", dir=parent))


def _executor(folder: Path, cluster: Cluster, at_once: int | None, more: dict[str, str]) -> Any:
    from submitit import SlurmExecutor

    # From Slurm 22.05, srun may not inherit the CPUs. Told of them alone, it starts as many tasks as fit.
    srun = ["--ntasks=1"]
    if cpus := cluster.options.get("cpus_per_task"):
        srun.append(f"--cpus-per-task={cpus}")
    executor = SlurmExecutor(folder, max_num_timeout=MAX_REQUEUES)
    executor.update_parameters(
        job_name="textgan-bench",
        time=cluster.minutes,
        stderr_to_stdout=True,
        srun_args=srun,
        additional_parameters={"requeue": True} | cluster.options | more,
        **({"array_parallelism": at_once} if at_once else {}),
    )
    return executor


def _submit(executor: Any, elements: list[ArrayElement]) -> list[Any]:
    from submitit.core.utils import FailedJobError, FailedSubmissionError

    try:
        with redirect_stderr(StringIO()):  # it would print what the error says too
            return executor.submit_array(elements)
    except (FailedJobError, FailedSubmissionError) as error:
        raise InputError(f"Slurm refused the job. {' '.join(str(error).split())}") from error


def _array_id(task: Any) -> str:
    return task.job_id.partition("_")[0]


def _wait(tasks: list[Any]) -> None:
    """Wait until each job has a result or is twice missing from the queue: a result may appear late."""
    absences = dict.fromkeys(tasks, 0)
    asked, told = monotonic(), len(tasks)
    while left := [task for task in tasks if absences[task] < 2 and not task.paths.result_pickle.exists()]:
        if len(left) != told:
            told = len(left)
            log.info("%d of %d tasks have ended.", len(tasks) - told, len(tasks))
        if monotonic() - asked > QUEUE_SECONDS:
            asked, queued = monotonic(), _queued(left)
            absences |= {task: 0 if task.job_id in queued else absences[task] + 1 for task in left}
        sleep(0.5)


def _queued(tasks: list[Any]) -> set[str]:
    """The ids in the queue. Submitit would ask sacct, which knows nothing on a cluster without accounting."""
    command = ["squeue", "--noheader", "--array", "--all", "--format=%i", f"--user={getpass.getuser()}"]
    answer = subprocess.run(command, capture_output=True, text=True)
    return {task.job_id for task in tasks} if answer.returncode else set(answer.stdout.split())


def _records(task: Any) -> list[Record] | None:
    if not task.paths.result_pickle.exists() or task.exception():
        return None
    if isinstance(result := task.result(), InputError):
        raise result
    return result


def _no_result(task: Any) -> str:
    return f"Slurm job {task.job_id} ended without a result: see {task.paths.stdout}"
