"""Training one run into its folder, once."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from filelock import FileLock, Timeout
from pydantic import ValidationError

from textgan_bench.core.files import remove_partial_files, write_atomically
from textgan_bench.core.method import Method
from textgan_bench.results.record import Training
from textgan_bench.results.store import DamagedFileError
from textgan_bench.runner.bench import Bench, Job
from textgan_bench.runner.monitor import Monitor
from textgan_bench.runner.phases import CHECKPOINT, Observer, TrainingRun
from textgan_bench.runner.randomness import random_stream
from textgan_bench.runner.sharing import waiting
from textgan_bench.runner.tensor_files import load_state
from textgan_bench.runner.weights import BALANCED, FINAL, SELECTED, load_method, save_weights, weights_path
from textgan_bench.runner.writers import method_writer

TRAINING = "training.json"  # written after the weights, so it marks them as whole

log = logging.getLogger(__name__)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """No other process works on this run meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    lock, tries = FileLock(folder / ".lock"), 0
    try:
        while not lock.is_locked:  # in short waits, so that a thread notices Ctrl-C
            with waiting(), suppress(Timeout):
                lock.acquire(timeout=1)
            if (tries := tries + 1) == 5:
                log.info("Waiting for the run in %s, which is under way elsewhere.", folder)
        remove_partial_files(folder)
        yield
    finally:
        lock.release()


def stored_training(folder: Path, bench: Bench) -> Training | None:
    """What a finished training left, after a check of all its files. None if it has not finished."""
    try:
        training = Training.model_validate_json((folder / TRAINING).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise DamagedFileError(f"{folder / TRAINING} is damaged") from error
    for checkpoint in _checkpoints(bench):
        load_state(weights_path(folder, checkpoint))
    return training


def _checkpoints(bench: Bench) -> tuple[str, ...]:
    return (FINAL, SELECTED) if bench.dataset.vocabulary.is_text else (FINAL, SELECTED, BALANCED)


def trained(
    job: Job, bench: Bench, kind_of_run: type[TrainingRun] = TrainingRun, observer: Observer | None = None
) -> Training:
    """Train the job, or finish it, unless its weights are there. The caller holds the folder's lock."""
    folder = bench.folder(job)
    try:
        if training := stored_training(folder, bench):
            return training
    except DamagedFileError as error:
        log.warning("%s. Training again.", error)
        (folder / TRAINING).unlink()

    def train_stage(method: type[Method]) -> tuple[Method, Training]:
        stage = job.stage(method)
        with locked(bench.folder(stage)):
            training = trained(stage, bench)
        path = weights_path(bench.folder(stage), FINAL)
        return load_method(method, stage.settings, path, bench.device), training

    vocabulary = bench.dataset.vocabulary
    with random_stream(job.seed, job.method.name, bench.device), torch.enable_grad():
        method = job.method(job.settings, vocabulary).to(bench.device)
        monitor = Monitor(method, bench.evidence(method_writer(method, job.seed, bench.device)))
        corpus = bench.corpus
        run = kind_of_run(
            str(job), monitor, folder, bench.device, bench.eager, train_stage, bench.shared_by, observer
        )
        method.fit(corpus, run)
        training = run.finish()

    for checkpoint in _checkpoints(bench):
        best = monitor.best.get(checkpoint)
        save_weights(folder, checkpoint, best.weights if best else dict(method.state()), vocabulary)
    write_atomically(folder / TRAINING, training.model_dump_json())
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return training
