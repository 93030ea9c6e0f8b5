"""The conditions that all runs of one command share."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch

from textgan_bench.core.method import Corpus, Method
from textgan_bench.core.registry import digest_of
from textgan_bench.core.sentences import Dataset
from textgan_bench.core.settings import Budget, Evaluation, Settings
from textgan_bench.core.suite import Suite
from textgan_bench.metrics.evidence import Evidence, Writer
from textgan_bench.results.store import run_folder
from textgan_bench.training.models import oracle_writer


@dataclass(frozen=True)
class Job:
    """One run: a row of the table at one seed."""

    label: str
    method: type[Method]
    settings: Settings
    seed: int
    position: int = 0
    overrides: tuple[tuple[str, Any], ...] = ()  # what --set changed

    def __str__(self) -> str:
        return f"{self.label}, seed {self.seed}"

    def stage(self, method: type[Method]) -> Job:
        """The run of `method` that this one starts from: the very run that its own row shows."""
        shared = self.settings.model_dump(include=set(method.Settings.model_fields))
        return Job(method.name, method, method.Settings(**shared), self.seed)


@dataclass(frozen=True)
class Experiment:
    suite: Suite
    budget: Budget
    dataset: Dataset
    results: Path
    device: torch.device
    eager: bool = False
    tensorboard: bool = False
    shared_by: int = 1  # runs on the device at once

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.suite.evaluation(self.budget)

    @cached_property
    def corpus(self) -> Corpus:
        vocabulary, labels = self.dataset.vocabulary, self.dataset.train_labels
        tokens = torch.from_numpy(vocabulary.padded(self.dataset.train)).to(self.device)
        classes = None if labels is None else torch.tensor(labels, dtype=torch.long, device=self.device)
        return Corpus(tokens, vocabulary, classes)

    @property
    def oracle(self) -> Writer | None:
        return None if self.dataset.vocabulary.has_end else oracle_writer(str(self.device))

    def evidence(self, writer: Writer, temperature: float = 1.0) -> Evidence:
        return Evidence(writer, self.dataset, self.evaluation, self.oracle, temperature, str(self.device))

    def recipe(self, job: Job) -> str:
        """A hash of all that decides the job's weights, but for its seed."""
        curves = (self.evaluation.curve_points, self.evaluation.curve_samples)  # they select and stop
        parts = [job.method.name, digest_of(job.method), job.settings.model_dump(mode="json"), curves]
        parts += [self.dataset.digest, self.device.type]
        return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]

    def folder(self, job: Job) -> Path:
        return run_folder(self.results, self.suite.name, self.budget, job.label, job.seed, self.recipe(job))


def default_budget(device: torch.device) -> Budget:
    return "paper" if device.type == "cuda" else "quick"
