"""All that a metric may see."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.core.settings import Evaluation


@dataclass(frozen=True)
class Writer:
    """A source of sentences: a trained model, the oracle, held-out text or another tool's file."""

    # (n, temperature) -> at most n sentences. The same arguments give the same sentences.
    sample: Callable[[int, float], Sentences]
    # (sentences, temperature) -> (n, max_length) log-probabilities, end token scored, zero after it
    log_prob: Callable[[Sentences, float], np.ndarray] | None = None


@dataclass(frozen=True)
class Evidence:
    writer: Writer
    dataset: Dataset
    evaluation: Evaluation
    oracle: Writer | None = None  # on the synthetic test
    temperature: float = 1.0
    device: str = "cpu"  # for metrics that train or run a network
