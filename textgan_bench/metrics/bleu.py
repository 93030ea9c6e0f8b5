"""BLEU and Self-BLEU: NLTK's `sentence_bleu` with smoothing method 1, for all samples at once."""

import numpy as np

from textgan_bench.core.metric import Measurement, Metric, MetricInputs, Parameters, cached_on_owner
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.metrics.ngrams import (
    HIGHEST_ORDER,
    known_ngrams,
    largest,
    ngrams,
    owners,
    reference_index,
    tally,
)

SMOOTHING = 0.1  # stands in for a match count of zero


class _BLEU(Metric):
    order: int
    better, measures, needs = "higher", "quality", ("samples", "test")

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"refs": _reference_count(inputs), **super().parameters(inputs)}

    def measure(self, inputs: MetricInputs) -> Measurement:
        return Measurement.mean_of(_against_test(inputs)[self.order - 1])


class _SelfBLEU(Metric):
    order: int
    better, measures, size_dependent = "lower", "coverage", True

    def measure(self, inputs: MetricInputs) -> Measurement:
        return Measurement.mean_of(_among_samples(inputs)[self.order - 1])


class BLEU2(_BLEU):
    """Mean sentence BLEU up to 2-grams, with the test split as references."""

    name, title, order = "bleu2", "BLEU-2", 2


class BLEU3(_BLEU):
    """Mean sentence BLEU up to 3-grams, with the test split as references."""

    name, title, order = "bleu3", "BLEU-3", 3


class BLEU4(_BLEU):
    """Mean sentence BLEU up to 4-grams, with the test split as references."""

    name, title, order = "bleu4", "BLEU-4", 4


class BLEU5(_BLEU):
    """Mean sentence BLEU up to 5-grams, with the test split as references."""

    name, title, order = "bleu5", "BLEU-5", 5


class SelfBLEU2(_SelfBLEU):
    """BLEU-2 of each sample against all the others."""

    name, title, order = "self_bleu2", "Self-BLEU-2", 2


class SelfBLEU3(_SelfBLEU):
    """BLEU-3 of each sample against all the others."""

    name, title, order = "self_bleu3", "Self-BLEU-3", 3


class SelfBLEU4(_SelfBLEU):
    """BLEU-4 of each sample against all the others."""

    name, title, order = "self_bleu4", "Self-BLEU-4", 4


class SelfBLEU5(_SelfBLEU):
    """BLEU-5 of each sample against all the others."""

    name, title, order = "self_bleu5", "Self-BLEU-5", 5


def _reference_count(inputs: MetricInputs) -> int:
    available = len(inputs.dataset.test)
    return min(inputs.evaluation.references or available, available)


@cached_on_owner
def _against_test(inputs: MetricInputs) -> np.ndarray:
    test, count = inputs.dataset.test, _reference_count(inputs)
    references = test if count == len(test) else _first_references(inputs.dataset, count)
    return bleu(inputs.samples_with_words(), references)


@cached_on_owner
def _first_references(dataset: Dataset, count: int) -> Sentences:
    return dataset.test[:count]


@cached_on_owner
def _among_samples(inputs: MetricInputs) -> np.ndarray:
    return self_bleu(inputs.samples_with_words(at_least=2))


def bleu(samples: Sentences, references: Sentences) -> np.ndarray:
    """(orders, samples): row n - 1 holds each sample's BLEU-n against all the references."""
    index, owner = reference_index(references), owners(samples)
    matches = []
    for (_, starts, ranks), peaks in zip(known_ngrams(samples, index.keys), index.peaks, strict=True):
        sample, gram, counts = tally(owner[starts], ranks)
        matches.append(np.bincount(sample, np.minimum(counts, peaks[gram]), len(samples)))
    lengths = samples.lengths
    return _from_matches(np.stack(matches), lengths, _closest(lengths, np.sort(references.lengths), skip=0))


def self_bleu(samples: Sentences) -> np.ndarray:
    """Like `bleu`, against the other samples. A sample's duplicates are among them."""
    owner = owners(samples)
    matches = []
    for keys, starts, ranks in ngrams(samples, HIGHEST_ORDER):
        sample, gram, counts = tally(owner[starts], ranks)
        # Only a sample that alone holds an n-gram's highest count is clipped, to the runner-up's.
        leads = counts == largest(gram, counts, len(keys))[gram]
        leads &= np.bincount(gram[leads], minlength=len(keys))[gram] == 1
        runner_up = largest(gram[~leads], counts[~leads], len(keys))
        matches.append(np.bincount(sample, np.where(leads, runner_up[gram], counts), len(samples)))
    lengths = samples.lengths
    return _from_matches(np.stack(matches), lengths, _closest(lengths, np.sort(lengths), skip=1))


def _closest(lengths: np.ndarray, choices: np.ndarray, skip: int) -> np.ndarray:
    """Each sample's closest reference length, the shorter on a tie. `skip=1` leaves out its own."""
    fenced = np.concatenate([[-np.inf], choices, [np.inf]])
    place = np.searchsorted(fenced, lengths)
    below, above = fenced[place - 1], fenced[place + skip]
    return np.where(lengths - below <= above - lengths, below, above)


def _from_matches(matches: np.ndarray, lengths: np.ndarray, closest: np.ndarray) -> np.ndarray:
    """BLEU from the clipped match counts: the brevity penalty times the precisions' geometric mean."""
    orders = np.arange(1, len(matches) + 1)[:, None]
    precisions = np.where(matches > 0, matches, SMOOTHING) / np.maximum(lengths - orders + 1, 1)
    log_brevity = np.minimum(1 - closest / np.maximum(lengths, 1), 0)
    return np.exp(log_brevity + np.log(precisions).cumsum(axis=0) / orders) * (matches[0] > 0)
