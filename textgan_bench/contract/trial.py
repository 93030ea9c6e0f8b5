"""Training a method on a toy corpus, through the very code that trains it in a real run."""

import shutil
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from textgan_bench.contract.toy import toy_dataset, toy_experiment, toy_settings
from textgan_bench.core.method import Method
from textgan_bench.core.score import Training
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.planning.experiment import Job
from textgan_bench.text.samples import model_tokens
from textgan_bench.training.phases import CHECKPOINT, TrainingRun
from textgan_bench.training.samplers import evaluating
from textgan_bench.training.train import TRAINING, trained
from textgan_bench.training.weights import FINAL, SELECTED, weights_path

CPU = torch.device("cpu")


class Trial:
    """A method trained on a toy corpus, with the checkpoints that it saved on the way."""

    def __init__(self, kind: type[Method], vocabulary: Vocabulary, scratch: Path, **settings: object) -> None:
        self.vocabulary, self.scratch = vocabulary, scratch
        self.job = Job(kind.name, kind, toy_settings(kind, **settings), seed=0)
        self.checkpoints: dict[tuple[str, ...], list[bytes]] = {}  # by the phases that were open
        self.model: Method  # the very object that was trained

    def train(
        self, name: str, run: type[TrainingRun] = TrainingRun, checkpoint: bytes = b"", seed: int = 0
    ) -> tuple[Path, Training]:
        experiment, job = toy_experiment(self.vocabulary, self.scratch / name), replace(self.job, seed=seed)
        folder = experiment.folder(job)
        if checkpoint:  # the first attempt's stages stay, as they would after a real stop
            shutil.copytree(self.scratch / "first", experiment.store.results, dirs_exist_ok=True)
            (folder / TRAINING).unlink()
            (folder / CHECKPOINT).write_bytes(checkpoint)
        return folder, trained(job, experiment, run)

    @cached_property
    def first(self) -> tuple[Path, Training]:
        trial = self

        class Recorded(TrainingRun):
            checkpoint_seconds = 0

            def save_checkpoint(self) -> None:
                saved = trial.checkpoints.setdefault(tuple(level.name for level in self.levels), [])
                if len(saved) < 8:
                    super().save_checkpoint()
                    saved.append(self.checkpoint.read_bytes())

            def finish(self) -> Training:
                trial.model = self.monitor.method
                return super().finish()

        return self.train("first", Recorded)

    @cached_property
    def method(self) -> Method:
        _ = self.first
        return self.model

    def untrained(self) -> Trial:
        trial = copy(self)
        trial.method = self.job.method(self.job.settings, self.vocabulary)
        return trial

    def draw(self, n: int, temperature: float = 1.0, seed: int = 0, method: Method | None = None) -> Any:
        """Whatever the method's `sample` returns."""
        method = method or self.method
        with evaluating(method.networks(), seed, CPU):
            return method.sample(n, temperature)

    def sample(self, n: int, temperature: float = 1.0) -> Tensor:
        """As ids, even if the method writes strings."""
        drawn = self.draw(n, temperature)
        if isinstance(drawn, list) and all(isinstance(text, str) for text in drawn):
            return torch.from_numpy(self.vocabulary.padded(model_tokens(drawn, toy_dataset(self.vocabulary))))
        return drawn

    def rows(
        self, n: int, temperature: float = 1.0, seed: int = 0, method: Method | None = None
    ) -> list[Any]:
        """Each sample as a string or a tuple of ids, to count and compare."""
        drawn = self.draw(n, temperature, seed, method)
        return list(map(tuple, drawn.tolist())) if isinstance(drawn, Tensor) else drawn

    def log_prob(self, tokens: Tensor, temperature: float = 1.0, method: Method | None = None) -> Tensor:
        method = method or self.method
        with evaluating(method.networks(), 0, CPU):
            return method.log_prob(tokens, temperature)

    def matches_first_run(self, folder: Path, training: Training) -> bool:
        paths = [
            (weights_path(folder, name), weights_path(self.first[0], name)) for name in (FINAL, SELECTED)
        ]
        curves = [[(curve.steps, curve.values) for curve in one.curves] for one in (training, self.first[1])]
        return curves[0] == curves[1] and all(new.read_bytes() == old.read_bytes() for new, old in paths)
