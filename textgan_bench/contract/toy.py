"""Tiny corpora whose every sentence can be listed."""

from itertools import product
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from textgan_bench.core.errors import validated
from textgan_bench.core.method import Method
from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary
from textgan_bench.core.settings import Settings
from textgan_bench.core.suite import Suite, SuiteFile
from textgan_bench.core.task import open_task
from textgan_bench.planning.experiment import Experiment
from textgan_bench.results.suites import StoredSuite

TEXT = Vocabulary.of_words(["a", "b"], max_length=3)
NUMBERS = Vocabulary.of_numbers(size=3, length=3)


def every_sentence(vocabulary: Vocabulary) -> Tensor:
    """(n, max_length): all that a model can write, cut sentences included."""
    rows = np.array(list(product(range(vocabulary.size), repeat=vocabulary.max_length)))
    return torch.from_numpy(np.unique(vocabulary.padded(vocabulary.trimmed(rows)), axis=0))


def frequencies(samples: Tensor, vocabulary: Vocabulary) -> Tensor:
    """The share of the samples that each row of `every_sentence` has."""
    sentences = every_sentence(vocabulary)[:, : samples.shape[1]]
    return (samples.cpu()[:, None] == sentences).all(2).double().mean(0)


def toy_dataset(vocabulary: Vocabulary) -> Dataset:
    """Sentences that favour the last word, so that there is something to learn."""
    random = np.random.default_rng(0)

    def split(n: int) -> Sentences:
        lengths = random.integers(1, 4, n) if vocabulary.has_end else np.full(n, vocabulary.max_length)
        return Sentences.from_lengths(vocabulary.size - 1 - (random.random(lengths.sum()) < 0.2), lengths)

    return Dataset(vocabulary, vocabulary.tokens, split(100), split(20), split(20), f"toy{vocabulary.size}")


def toy_experiment(
    vocabulary: Vocabulary, results: Path, device: str = "cpu", eager: bool = False
) -> Experiment:
    file = SuiteFile(evaluation={"samples": 20, "curve_points": 2, "curve_samples": 20})
    suite = Suite("toy", 1, "", {}, {}, (), ("nll_test",), (file,))
    task, store = open_task(suite), StoredSuite(results, suite.name)
    return Experiment(suite, "smoke", task, toy_dataset(vocabulary), store, torch.device(device), eager=eager)


def toy_settings(method: type[Method], **changes: object) -> Settings:
    """The smoke budget's, with a narrow generator and small batches."""
    small = {"width": 8, "batch_size": 16, "discriminator_sentences": 24, "dropout": 0.1}
    small = {key: value for key, value in small.items() if key in method.Settings.model_fields}
    values = method.Settings.for_budget("smoke") | small | changes
    return validated(method.Settings, values, f"Settings of {method.__name__}, with {small}")
