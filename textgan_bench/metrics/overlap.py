"""Pooled n-gram statistics: Distinct-n (Li et al., 2016) and MS-Jaccard (Alihosseini et al., 2019)."""

import numpy as np

from textgan_bench.core.sentences import Sentences
from textgan_bench.metrics.evidence import Evidence
from textgan_bench.metrics.exam import Exam, Measured, Recipe, UndefinedError, remembered
from textgan_bench.metrics.ngrams import known_ngrams, ngrams, reference_index

DISTINCT_ORDERS = 3
MS_JACCARD_ORDERS = 4


def recipe(id: str, evidence: Evidence) -> Recipe:
    references = {"refs": len(evidence.dataset.test)} if id == "ms_jaccard" else {}
    return references | {"n": evidence.evaluation.samples}


def measure(id: str, exam: Exam) -> Measured:
    samples = exam.written()
    if id == "ms_jaccard":
        return Measured(ms_jaccard(samples, exam.test), {"samples": len(samples)})
    order = int(id[-1])
    different, total = _ngram_counts(exam)[order - 1]
    if not total:
        raise UndefinedError(f"no sample has {order} tokens")
    share = different / total
    return Measured(share, {"samples": len(samples), "spread": (share * (1 - share) / total) ** 0.5})


@remembered
def _ngram_counts(exam: Exam) -> list[tuple[int, int]]:
    return [(len(keys), len(starts)) for keys, starts, _ in ngrams(exam.written(), DISTINCT_ORDERS)]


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
