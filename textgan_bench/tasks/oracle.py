"""The base of tasks whose data is drawn from a known distribution."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from textgan_bench.core.errors import InputError
from textgan_bench.core.sentences import END, Dataset, Sentences, Vocabulary
from textgan_bench.core.settings import Settings
from textgan_bench.core.task import MetricName, Task
from textgan_bench.text.marks import MarkRemover, marks_in
from textgan_bench.text.samples import name_of, sample_texts

if TYPE_CHECKING:
    from textgan_bench.core.method import Method


class OracleTask(Task):
    """A subclass gives a `vocabulary`, `sample` and `log_prob` in NumPy, and gains fixed splits."""

    vocabulary: Vocabulary
    frontier = ("nll_oracle", "nll_test")
    metrics: ClassVar[tuple[MetricName, ...]] = (
        "nll_oracle",
        "nll_test",
        "frontier_gain",
        "parameters",
        "train_seconds",
    )
    failure_metrics = (*Task.failure_metrics, "likelihood_mismatch")
    sample_metrics = ("nll_oracle", "self_bleu4", "distinct1", "distinct2", "distinct3", "repeat_rate")

    class Settings(Settings):
        sentences: int = Field(default=10_000, ge=1, le=1_000_000, description="Sentences in each split.")

    @abstractmethod
    def sample(self, n: int, temperature: float, random: np.random.RandomState) -> np.ndarray:
        """(n, max_length) ids, padded after any end token. NumPy never changes a RandomState's stream."""

    @abstractmethod
    def log_prob(self, tokens: np.ndarray, temperature: float) -> np.ndarray:
        """(n, max_length) log-probabilities, which score any end token and are zero after it."""

    def load(self) -> Dataset:
        return Dataset.of(self.vocabulary, *map(self.vocabulary.trimmed, self.draw_splits()))

    def draw_splits(self) -> np.ndarray:
        """(3, sentences, max_length): the training, validation and test ids."""
        random = np.random.RandomState(0)
        return np.stack([self.sample(self.settings.sentences, 1.0, random) for _ in range(3)])

    def oracle(self) -> Method:
        from textgan_bench.tasks.oracle_models import NumPyOracle

        return NumPyOracle(self)

    def read_samples(self, samples: Path | Sequence[str], dataset: Dataset) -> tuple[Sentences, Dataset]:
        """Each sample is the vocabulary's tokens, with spaces or, between numbers, commas."""
        vocabulary, name = dataset.vocabulary, name_of(samples, "samples")
        ids = {token: number for number, token in enumerate(vocabulary.tokens)}
        own_marks = marks_in(" ".join(ids.keys() - {END}))
        without_marks = MarkRemover(replace(dataset, literal_marks=frozenset(own_marks)))
        rows = []
        for number, text in enumerate(sample_texts(samples, dataset, self.sample_columns), 1):
            tokens = without_marks(text if vocabulary.has_end else text.replace(",", " ")).split()
            if wrong := [token for token in tokens if token not in ids]:
                raise InputError(
                    f"{name}, line {number}: {wrong[0][:40]!r} is not a token of this task. "
                    f"Its tokens run from {vocabulary.tokens[0]} to {vocabulary.tokens[-1]}."
                )
            if tokens and not vocabulary.has_end and len(tokens) != vocabulary.max_length:
                raise InputError(
                    f"{name}, line {number}: {len(tokens)} tokens. "
                    f"In this task every sample has {vocabulary.max_length}."
                )
            if tokens or vocabulary.has_end:
                rows.append([ids[token] for token in tokens])
        if not any(rows):
            raise InputError(f"{name} is empty.")
        return Sentences.from_lists(rows), dataset
