"""Training one run into its folder, once."""

import logging
from contextlib import suppress
from pathlib import Path

import torch
from pydantic import ValidationError

from textgan_bench.core.files import write_atomically
from textgan_bench.core.method import Method
from textgan_bench.core.score import Training
from textgan_bench.nn.device import running_on
from textgan_bench.nn.fast.comparison import operations_used
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.results.store import DamagedFileError
from textgan_bench.training.locks import locked
from textgan_bench.training.monitor import Monitor
from textgan_bench.training.phases import CHECKPOINT, Observer, TrainingRun
from textgan_bench.training.randomness import random_stream
from textgan_bench.training.samplers import method_sampler, metric_inputs
from textgan_bench.training.tensor_files import load_state
from textgan_bench.training.weights import BALANCED, FINAL, SELECTED, load_method, save_weights, weights_path

TRAINING = "training.json"  # written after the weights, so it marks them as whole
LOCKS = ".locks"

log = logging.getLogger(__name__)


def trained(
    job: Job,
    experiment: Experiment,
    run_class: type[TrainingRun] = TrainingRun,
    observer: Observer | None = None,
) -> Training:
    """Train the job, unless its weights are stored already or can be copied from an identical run.

    The caller holds the folder's lock.
    """
    folder = experiment.folder(job)
    try:
        if training := stored_training(folder, experiment):
            return training
    except DamagedFileError as error:
        log.warning("%s. Training again.", error)
        (folder / TRAINING).unlink()
    with locked(experiment.store.results / LOCKS / f"seed{job.seed}-{experiment.recipe(job)}"):
        if (source := job.as_trained()) != job:
            with locked(experiment.folder(source)):
                trained(source, experiment, run_class, observer)
        training = _copy_same_run(job, experiment) or _train(job, experiment, run_class, observer)
        write_atomically(folder / TRAINING, training.model_dump_json())
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return training


def _train(
    job: Job, experiment: Experiment, run_class: type[TrainingRun], observer: Observer | None
) -> Training:
    folder, device, vocabulary = experiment.folder(job), experiment.device, experiment.dataset.vocabulary
    stages = {}

    def train_stage(method: type[Method]) -> tuple[Method, Training]:
        stage = job.stage(method)
        stages[method.name] = experiment.recipe(stage)
        with locked(experiment.folder(stage)):
            training = trained(stage, experiment)
        path = weights_path(experiment.folder(stage), FINAL)
        return load_method(method, stage.settings, path, device), training

    context = running_on(device, plain=experiment.plain, eager=experiment.eager)
    with context, random_stream(job.seed, job.method.name, device), torch.enable_grad():
        operations = operations_used(device)  # a first use compares them, which is no training time
        method = job.method(job.settings, vocabulary).to(device)
        inputs = metric_inputs(method_sampler(method, job.seed, device, experiment.dataset), experiment)
        monitor = Monitor(method, inputs, experiment.axes)
        corpus = experiment.corpus
        run = run_class(str(job), monitor, folder, device, train_stage, experiment.shared_by, observer)
        try:
            method.fit(corpus, run)
            training = run.finish()
        finally:
            run.release()

    for checkpoint in stored_checkpoints(experiment):
        best = monitor.best.get(checkpoint)
        save_weights(folder, checkpoint, best.weights if best else dict(method.state()), vocabulary)
    return training.model_copy(update={"stages": stages, "operations": operations})


def _copy_same_run(job: Job, experiment: Experiment) -> Training | None:
    """Take the weights of another suite's or label's run with the same recipe and seed, if there is one."""
    folder = experiment.folder(job)
    for other in (one for one in experiment.same_runs(job.as_trained()) if one != folder):
        with suppress(DamagedFileError):
            if training := stored_training(other, experiment):
                for checkpoint in stored_checkpoints(experiment):
                    write_atomically(
                        weights_path(folder, checkpoint), weights_path(other, checkpoint).read_bytes()
                    )
                log.info("%s: already trained, in %s", job, other)
                return training
    return None


def stored_training(folder: Path, experiment: Experiment) -> Training | None:
    """The stored summary of a finished training, after a check of its weights. None if unfinished."""
    try:
        training = Training.model_validate_json((folder / TRAINING).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise DamagedFileError(f"{folder / TRAINING} is damaged") from error
    for checkpoint in stored_checkpoints(experiment):
        load_state(weights_path(folder, checkpoint))
    return training


def stored_checkpoints(experiment: Experiment) -> tuple[str, ...]:
    return (FINAL, SELECTED, BALANCED) if experiment.oracle else (FINAL, SELECTED)
