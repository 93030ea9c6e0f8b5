"""Job, which is one run, and Experiment, which is what all runs of a command share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import torch

from textgan_bench.core.method import Corpus, CorpusText, Method, Sweep
from textgan_bench.core.metric import Metric
from textgan_bench.core.plugins.source import digest
from textgan_bench.core.sentences import Dataset
from textgan_bench.core.settings import Budget, Evaluation, Settings
from textgan_bench.core.spelling import written_texts
from textgan_bench.core.suite import Suite
from textgan_bench.core.task import Task
from textgan_bench.nn.device import running_on
from textgan_bench.nn.threads import fixed_threads
from textgan_bench.planning.identity import code_identity
from textgan_bench.results.store import run_folder, same_runs
from textgan_bench.results.suites import StoredSuite
from textgan_bench.text.samples import model_tokens


@dataclass(frozen=True)
class Job:
    """One run: a row of the table at one seed."""

    label: str
    method: type[Method]
    settings: Settings
    seed: int
    position: int = 0
    overrides: tuple[tuple[str, Any], ...] = ()  # what --set changed
    shared_settings: dict[str, Any] = field(default_factory=dict)  # those that must equal the baseline's
    method_option: str | None = None  # what --method takes for this row
    sweep: Sweep = field(default_factory=dict)  # what its frontier varies, if not the temperature

    def __str__(self) -> str:
        return f"{self.label}, seed {self.seed}"

    def as_trained(self) -> Job:
        """The run that trains this one's weights. There, sampling settings have their defaults."""
        fields = type(self.settings).model_fields
        defaults = {
            key: fields[key].get_default(call_default_factory=True) for key in self.method.sampling_settings
        }
        return replace(self, settings=self.settings.model_copy(update=defaults))

    def stage(self, method: type[Method]) -> Job:
        """The pre-training run of `method` that this job starts from, with the same shared settings."""
        shared = self.settings.model_dump(include=set(method.Settings.model_fields))
        return Job(method.name, method, method.Settings(**shared), self.seed)

    def stages(self) -> list[Job]:
        """The pre-training runs that the method's `starts_from` declares."""
        return [self.stage(method) for method in self.method.starts_from]


@dataclass(frozen=True)
class Experiment:
    """A suite at one budget, with its data read, on one device."""

    suite: Suite
    budget: Budget
    task: Task
    dataset: Dataset
    store: StoredSuite
    device: torch.device
    oracle: Method | None = None
    eager: bool = False
    tensorboard: bool = False
    shared_by: int = 1  # runs on the device at once
    plain: bool = False

    @contextmanager
    def running(self) -> Iterator[None]:
        """The context for training and scoring: the device, its threads, and fast or plain operations."""
        with running_on(self.device, plain=self.plain, eager=self.eager), fixed_threads():
            yield

    @cached_property
    def evaluation(self) -> Evaluation:
        return self.suite.evaluation(self.budget)

    @cached_property
    def metrics(self) -> list[Metric]:
        """The table's columns."""
        return self.task.columns()

    @cached_property
    def axes(self) -> list[Metric]:
        return self.task.axes()

    @cached_property
    def corpus(self) -> Corpus:
        vocabulary, labels = self.dataset.vocabulary, self.dataset.train_labels
        tokens = torch.from_numpy(vocabulary.padded(self.dataset.train)).to(self.device)
        classes = None if labels is None else torch.tensor(labels, dtype=torch.long, device=self.device)
        text = CorpusText(
            partial(self.dataset.decode, self.dataset.train),
            partial(written_texts, self.dataset.train, self.dataset),
            partial(model_tokens, dataset=self.dataset),
        )
        return Corpus(tokens, vocabulary, classes, text)

    def recipe(self, job: Job) -> str:
        """A hash of all that decides the job's weights and samples, but for its seed."""
        curves = (self.evaluation.curve_points, self.evaluation.curve_samples)  # they select and stop
        parts = [job.method.name, code_identity(job.method), job.settings.model_dump(mode="json"), curves]
        parts += [self.dataset.digest, self.device.type, *(["plain"] if self.plain else [])]
        return digest([json.dumps(parts, sort_keys=True)])[:12]

    def folder(self, job: Job) -> Path:
        return run_folder(self.store.folder, self.budget, job.label, job.seed, self.recipe(job))

    def same_runs(self, job: Job) -> list[Path]:
        """The job's folder, then those of other suites and labels with the same recipe and seed."""
        others = same_runs(self.store.results, job.seed, self.recipe(job))
        return list(dict.fromkeys([self.folder(job), *others]))


def default_budget(device: torch.device) -> Budget:
    return "paper" if device.type == "cuda" else "quick"
