"""Training one run into its folder, once."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import torch
from filelock import FileLock
from pydantic import ValidationError

from textgan_bench.core.files import write_atomically
from textgan_bench.core.method import Method
from textgan_bench.results.record import Training
from textgan_bench.runner.bench import Bench, Job
from textgan_bench.runner.monitor import Monitor
from textgan_bench.runner.phases import CHECKPOINT, TrainingRun
from textgan_bench.runner.randomness import random_stream
from textgan_bench.runner.sharing import waiting
from textgan_bench.runner.weights import BALANCED, FINAL, SELECTED, load_method, save_weights, weights_path
from textgan_bench.runner.writers import method_writer

TRAINING = "training.json"  # written after the weights, so it marks them as whole

log = logging.getLogger(__name__)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """No other process works on this run meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        with waiting():
            held.enter_context(FileLock(folder / ".lock"))
        yield


def trained(job: Job, bench: Bench, kind_of_run: type[TrainingRun] = TrainingRun) -> Training:
    """Train the job, or finish it, unless its weights are there. The caller holds the folder's lock."""
    folder = bench.folder(job)
    try:
        return Training.model_validate_json((folder / TRAINING).read_bytes())
    except ValidationError:
        log.warning("%s is damaged. Training again.", folder / TRAINING)
    except FileNotFoundError:
        pass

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
        run = kind_of_run(str(job), monitor, folder, bench.device, bench.eager, train_stage)
        method.fit(corpus, run)
        training = run.finish()

    for checkpoint in (FINAL, SELECTED) if vocabulary.is_text else (FINAL, SELECTED, BALANCED):
        best = monitor.best.get(checkpoint)
        save_weights(folder, checkpoint, best.weights if best else dict(method.state()), vocabulary)
    write_atomically(folder / TRAINING, training.model_dump_json())
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return training
