"""Pooled n-gram statistics: Distinct-n (Li et al., 2016) and MS-Jaccard (Alihosseini et al., 2019)."""

import numpy as np

from textgan_bench.core.metric import (
    Measurement,
    Metric,
    MetricInputs,
    Parameters,
    UndefinedError,
    cached_on_owner,
)
from textgan_bench.core.sentences import Sentences
from textgan_bench.metrics.ngrams import known_ngrams, ngrams, reference_index

DISTINCT_ORDERS = 3
MS_JACCARD_ORDERS = 4


class _Distinct(Metric):
    order: int
    better, measures, size_dependent = "higher", "coverage", True

    def measure(self, inputs: MetricInputs) -> Measurement:
        different, total = _ngram_counts(inputs)[self.order - 1]
        if not total:
            raise UndefinedError(f"no sample has {self.order} tokens")
        share = different / total
        return Measurement(
            share, {"samples": len(inputs.samples()), "spread": (share * (1 - share) / total) ** 0.5}
        )


class Distinct1(_Distinct):
    """Different 1-grams as a share of all 1-grams in the samples."""

    name, title, order = "distinct1", "Distinct-1", 1


class Distinct2(_Distinct):
    """Different 2-grams as a share of all 2-grams in the samples."""

    name, title, order = "distinct2", "Distinct-2", 2


class Distinct3(_Distinct):
    """Different 3-grams as a share of all 3-grams in the samples."""

    name, title, order = "distinct3", "Distinct-3", 3


class MSJaccard(Metric):
    """Agreement of 1- to 4-gram frequencies between the samples and the test split."""

    name, title, better, measures = "ms_jaccard", "MS-Jaccard", "higher", "both"
    needs, size_dependent = ("samples", "test"), True

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"refs": len(inputs.dataset.test), **super().parameters(inputs)}

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples = inputs.samples_with_words()
        return Measurement(ms_jaccard(samples, inputs.dataset.test), {"samples": len(samples)})


@cached_on_owner
def _ngram_counts(inputs: MetricInputs) -> list[tuple[int, int]]:
    return [
        (len(keys), len(starts)) for keys, starts, _ in ngrams(inputs.samples_with_words(), DISTINCT_ORDERS)
    ]


def ms_jaccard(samples: Sentences, references: Sentences) -> float:
    """Σ min / Σ max of n-gram counts a sentence; the geometric mean over the orders that either side has."""
    if not len(samples.ids) or not len(references.ids):
        return 0.0
    index = reference_index(references)
    ratios = []
    for order, (keys, _, ranks) in enumerate(known_ngrams(samples, index.keys[:MS_JACCARD_ORDERS]), 1):
        theirs = index.totals[order - 1] / len(references)
        shared = np.minimum(np.bincount(ranks, minlength=len(keys)) / len(samples), theirs).sum()
        either = np.maximum(samples.lengths - order + 1, 0).mean() + theirs.sum() - shared
        if either:
            ratios.append(min(shared / either, 1.0))
    return float(np.prod(ratios) ** (1 / len(ratios)))
