"""Rates of copied, empty, repeated, unknown and cut output, any of which can flatter other scores."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import pairwise
from typing import SupportsFloat

import numpy as np

from textgan_bench.core.metric import Measurement, Metric, MetricInputs, UndefinedError, cached_on_owner
from textgan_bench.core.score import Failure
from textgan_bench.core.sentences import Dataset, Sentences


def measured_share(share: float, samples: int) -> Measurement:
    """A share of so many samples, with its standard error."""
    return Measurement(share, {"samples": samples, "spread": (share * (1 - share) / samples) ** 0.5})


class _Rate(Metric):
    better, measures = "lower", "failure"

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples = inputs.samples()
        return measured_share(float(self.share(samples, inputs.dataset)), len(samples))

    @abstractmethod
    def share(self, samples: Sentences, dataset: Dataset) -> SupportsFloat: ...


class Copied(_Rate):
    """The share of samples that are a training sentence."""

    name, needs = "copy_rate", ("samples", "train")
    failure = Failure(wording="{:.0%} of its samples are copied", tolerance=0.15, strict_tolerance=0.01)

    def share(self, samples: Sentences, dataset: Dataset) -> SupportsFloat:
        originals = _training_sentences(dataset)
        return np.mean([sample in originals for sample in _as_bytes(samples)])


class Empty(_Rate):
    """The share of samples with no token."""

    name = "empty_rate"
    failure = Failure(wording="{:.0%} of its samples are empty", tolerance=0.1)

    def share(self, samples: Sentences, dataset: Dataset) -> SupportsFloat:
        return np.mean(samples.lengths == 0)


class Repeated(_Rate):
    """The share of samples that repeat an earlier one."""

    name, size_dependent = "repeat_rate", True
    failure = Failure(wording="{:.0%} of its samples are repeats", tolerance=0.2)

    def share(self, samples: Sentences, dataset: Dataset) -> SupportsFloat:
        return 1 - len(set(_as_bytes(samples))) / len(samples)


class Unknown(_Rate):
    """The share of tokens outside the vocabulary.

    Real text's rare words count too, so its row shows the rate that a faithful model would have.
    """

    name = "unknown_rate"
    failure = Failure(wording="{:.0%} of its words are unknown", tolerance=0.25)

    def share(self, samples: Sentences, dataset: Dataset) -> SupportsFloat:
        vocabulary = dataset.vocabulary
        if vocabulary.unknown is None:
            raise UndefinedError("this task has no unknown word")
        if not len(samples.ids):
            raise UndefinedError("every sample is empty")
        return np.mean(vocabulary.restricted(samples).ids == vocabulary.unknown)


class Cut(_Rate):
    """The share of samples that reach the length limit."""

    name, reads_tokens = "cut_rate", True
    failure = Failure(wording="{:.0%} of its samples never end", tolerance=0.1)

    def share(self, samples: Sentences, dataset: Dataset) -> SupportsFloat:
        if dataset.vocabulary.end is None:
            raise UndefinedError("this task has sentences of one length")
        return np.mean(samples.lengths >= dataset.vocabulary.max_length)


@cached_on_owner
def _training_sentences(dataset: Dataset) -> set[bytes]:
    """Each training sentence as written, and as a model sees it: cut, with rare words unknown."""
    train = dataset.train
    seen = _as_bytes(dataset.vocabulary.restricted(train))
    limit = dataset.vocabulary.max_length * train.ids.itemsize
    return {*_as_bytes(train), *(sentence[:limit] for sentence in seen)}


def _as_bytes(sentences: Sentences) -> Iterator[bytes]:
    content, offsets = sentences.ids.tobytes(), sentences.offsets * sentences.ids.itemsize
    return (content[start:stop] for start, stop in pairwise(offsets.tolist()))
