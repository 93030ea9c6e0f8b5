"""One run from start to record."""

import logging
import traceback
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from time import perf_counter

import torch

from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically
from textgan_bench.core.score import Curve, Training
from textgan_bench.evaluation.checkpoints import DRAFT, is_scored, score_first_row, score_run
from textgan_bench.launchers.provenance import code_versions, device_name
from textgan_bench.launchers.records import open_record, run_record
from textgan_bench.launchers.tensorboard import write_events
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.results.record import Record
from textgan_bench.results.store import SAMPLES, DamagedFileError, read_record, run_folder, write_record
from textgan_bench.training.locks import locked
from textgan_bench.training.train import stored_training, trained

TRACEBACK = "traceback.txt"

log = logging.getLogger(__name__)


def execute(job: Job, experiment: Experiment, requested: datetime, last_try: bool = True) -> Record | None:
    """Train and score whatever is missing. A failure is recorded with its cause, and is not raised.

    Unless this is the last try, a failure that other runs may have caused gives None and no record.
    """
    folder, began = experiment.folder(job), perf_counter()
    try:
        with locked(folder):
            record = run_record(job, experiment, requested)
            observer = partial(_show_curves, record, folder) if experiment.tensorboard else None
            training = trained(job, experiment, observer=observer)
            if training != record.training:  # other weights than the stored scores describe
                record.training, record.scoring_seconds = training, 0.0
                record.scores, record.conservative_scores, record.frontiers = {}, {}, {}
                (folder / SAMPLES).unlink(missing_ok=True)
            if record.error or not record.scores:
                record.device, record.versions, record.error = device_name(experiment), code_versions(), None
            score_run(record, job, experiment)
            _store(record, folder, experiment)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        if not last_try and _may_succeed_alone(error, experiment):
            return None
        cause = ": ".join(filter(None, [type(error).__name__, str(error)]))
        return record_failure(job, experiment, requested, cause, traceback.format_exc())
    log.info("%s: done in %.0f s", job, perf_counter() - began)
    return record


def reuse_stored(job: Job, experiment: Experiment, requested: datetime) -> Record | None:
    """The stored record, marked as the latest request, or None if the run needs more work."""
    folder = experiment.folder(job)
    with suppress(DamagedFileError, OSError):
        if is_scored(read_record(folder), job, experiment):
            with locked(folder):
                record = run_record(job, experiment, requested)
                if stored_training(folder, experiment) == record.training:
                    _store(record, folder, experiment)
                    return record
    return None


def record_failure(
    job: Job, experiment: Experiment, requested: datetime, cause: str, trace: str = ""
) -> Record:
    """Store and log the cause of a run's failure."""
    folder = experiment.folder(job)
    record = run_record(job, experiment, requested, quietly=True)
    # If a complete record only failed to be rewritten, as on a full disk, keep it.
    intact = is_scored(record, job, experiment) and _has_weights(folder, experiment)
    record.error, where = cause, ""
    try:
        with locked(folder):
            if not intact:
                write_record(folder, record)
            if trace:
                write_atomically(folder / TRACEBACK, trace)
                where = f" (see {folder / TRACEBACK})"
    except OSError as error:
        where = f" (and that could not be stored: {error})"
    log.error("%s failed. %s%s", job, cause, where)
    return record


def execute_first_row(experiment: Experiment, requested: datetime) -> Record:
    """Score and store the table's first row: the oracle, or held-out real text."""
    label, title = ("oracle", "Oracle") if experiment.oracle else ("real", "Real text")
    recipe = experiment.dataset.digest[:12]
    folder = run_folder(experiment.store.folder, experiment.budget, label, 0, recipe)
    with locked(folder), experiment.running():
        likelihood = "exact" if experiment.oracle else "none"
        names = {"label": label, "method": label, "title": title}
        fields = names | {"seed": 0, "recipe": recipe, "position": -1, "likelihood": likelihood}
        record = open_record(folder, experiment, requested, fields)
        if not record.scores:
            record.device = device_name(experiment)
        score_first_row(record, folder, experiment)
        write_record(folder, record)
    return record


def _may_succeed_alone(error: BaseException, experiment: Experiment) -> bool:
    # On a CPU, torch reports a lack of memory as a plain RuntimeError.
    no_memory = isinstance(error, MemoryError | torch.OutOfMemoryError) or "allocate memory" in str(error)
    return isinstance(error, torch.AcceleratorError) or (no_memory and experiment.shared_by > 1)


def _has_weights(folder: Path, experiment: Experiment) -> bool:
    with suppress(DamagedFileError, OSError):
        return stored_training(folder, experiment) is not None
    return False


def _store(record: Record, folder: Path, experiment: Experiment) -> None:
    if experiment.tensorboard:
        write_events(record, folder)
    write_record(folder, record)
    for name in (TRACEBACK, DRAFT):
        (folder / name).unlink(missing_ok=True)


def _show_curves(record: Record, folder: Path, curves: list[Curve]) -> None:
    write_events(record.model_copy(update={"training": Training(curves=curves)}), folder)
