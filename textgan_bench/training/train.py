"""Training one run into its folder, once."""

import logging
from pathlib import Path

import torch
from pydantic import ValidationError

from textgan_bench.core.files import write_atomically
from textgan_bench.core.method import Method
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.results.record import Training
from textgan_bench.results.store import DamagedFileError
from textgan_bench.training.locks import locked
from textgan_bench.training.models import method_writer
from textgan_bench.training.monitor import Monitor
from textgan_bench.training.phases import CHECKPOINT, Observer, TrainingRun
from textgan_bench.training.randomness import random_stream
from textgan_bench.training.tensor_files import load_state
from textgan_bench.training.weights import BALANCED, FINAL, SELECTED, load_method, save_weights, weights_path

TRAINING = "training.json"  # written after the weights, so it marks them as whole

log = logging.getLogger(__name__)


def stored_training(folder: Path, experiment: Experiment) -> Training | None:
    """What a finished training left, after a check of all its files. None if it has not finished."""
    try:
        training = Training.model_validate_json((folder / TRAINING).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise DamagedFileError(f"{folder / TRAINING} is damaged") from error
    for checkpoint in _checkpoints(experiment):
        load_state(weights_path(folder, checkpoint))
    return training


def _checkpoints(experiment: Experiment) -> tuple[str, ...]:
    return (FINAL, SELECTED) if experiment.dataset.vocabulary.has_end else (FINAL, SELECTED, BALANCED)


def trained(
    job: Job,
    experiment: Experiment,
    kind_of_run: type[TrainingRun] = TrainingRun,
    observer: Observer | None = None,
) -> Training:
    """Train the job, or finish it, unless its weights are there. The caller holds the folder's lock."""
    folder = experiment.folder(job)
    try:
        if training := stored_training(folder, experiment):
            return training
    except DamagedFileError as error:
        log.warning("%s. Training again.", error)
        (folder / TRAINING).unlink()

    def train_stage(method: type[Method]) -> tuple[Method, Training]:
        stage = job.stage(method)
        with locked(experiment.folder(stage)):
            training = trained(stage, experiment)
        path = weights_path(experiment.folder(stage), FINAL)
        return load_method(method, stage.settings, path, experiment.device), training

    vocabulary = experiment.dataset.vocabulary
    with random_stream(job.seed, job.method.name, experiment.device), torch.enable_grad():
        method = job.method(job.settings, vocabulary).to(experiment.device)
        monitor = Monitor(method, experiment.evidence(method_writer(method, job.seed, experiment.device)))
        corpus = experiment.corpus
        run = kind_of_run(
            str(job),
            monitor,
            folder,
            experiment.device,
            experiment.eager,
            train_stage,
            experiment.shared_by,
            observer,
        )
        method.fit(corpus, run)
        training = run.finish()

    for checkpoint in _checkpoints(experiment):
        best = monitor.best.get(checkpoint)
        save_weights(folder, checkpoint, best.weights if best else dict(method.state()), vocabulary)
    write_atomically(folder / TRAINING, training.model_dump_json())
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return training
