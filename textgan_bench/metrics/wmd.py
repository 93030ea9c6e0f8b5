"""Exact transport between two sets of sentences, at the cost of their Word Mover's Distance.

Kusner et al. (2015) define that distance. The word vectors are PPMI-SVD vectors of the training split.
"""

import os
import sys
from functools import cache
from importlib import import_module
from types import ModuleType

import numpy as np

from textgan_bench.core.metric import Measurement, Metric, MetricInputs, Parameters, cached_on_owner
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.metrics.ngrams import owners

DIMENSIONS = 64
WINDOW = 4  # words on each side
PIVOTS = 10**8  # POT stops short of the optimum after this many; its default is too few for long lines
NOTHING = 0  # the end token, which is all that an empty sample holds


class WMD(Metric):
    """Exact transport between samples and test sentences, under Word Mover's Distance."""

    name, better, measures, needs = "wmd", "lower", "both", ("samples", "train", "test")

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {
            "vectors": f"ppmi{DIMENSIONS}",
            "n": min(inputs.evaluation.wmd_samples, len(inputs.dataset.test)),
        }

    def measure(self, inputs: MetricInputs) -> Measurement:
        test = inputs.dataset.test
        samples = inputs.samples_with_words(min(inputs.evaluation.wmd_samples, len(test)))
        distance = set_distance(samples, test.evenly(len(samples)), _training_vectors(inputs.dataset))
        return Measurement(distance, {"samples": len(samples)})


@cached_on_owner
def _training_vectors(dataset: Dataset) -> np.ndarray:
    return word_vectors(dataset.train, dataset.vocabulary.size)


def word_vectors(sentences: Sentences, size: int) -> np.ndarray:
    """Unit rows for the ids below `size`, and one more for all beyond. A word with no context gets zeros."""
    from scipy import sparse
    from scipy.sparse.linalg import eigsh

    ids, owner = sentences.ids, owners(sentences)
    known = ids < size
    pairs = sparse.csr_array((size + 1, size + 1))
    for gap in range(1, WINDOW + 1):
        near = (owner[gap:] == owner[:-gap]) & known[gap:] & known[:-gap]
        pairs += sparse.csr_array((np.ones(near.sum()), (ids[gap:][near], ids[:-gap][near])), pairs.shape)
    ppmi = (pairs + pairs.T).tocoo()
    totals = ppmi.sum(axis=1)
    ppmi.data = np.maximum(np.log(ppmi.data * totals.sum() / (totals[ppmi.row] * totals[ppmi.col])), 0)
    ppmi.eliminate_zeros()
    if not ppmi.nnz:
        return np.zeros((size + 1, 1))
    # The matrix is symmetric, so its singular values are the sizes of its eigenvalues.
    start = np.random.default_rng(0).normal(size=size + 1)
    values, directions = eigsh(ppmi.tocsr(), min(DIMENSIONS, size), v0=start, tol=1e-8)
    vectors = directions * np.sqrt(np.abs(values))
    norms = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, norms, out=np.zeros_like(vectors), where=norms > 1e-6)


class Bag:
    """A sentence's different words, with their shares and vectors."""

    def __init__(self, ids: list[int], vectors: np.ndarray) -> None:
        self.words, counts = np.unique(ids or [NOTHING], return_counts=True)
        self.shares = counts / counts.sum()
        self.vectors = vectors[np.minimum(self.words, len(vectors) - 1)]

    def costs(self, other: Bag) -> np.ndarray:
        """Euclidean distances. A word without a vector lies at a right angle to every other."""
        squares = np.maximum(2 - 2 * self.vectors @ other.vectors.T, 0)
        return np.sqrt(squares) * (self.words[:, None] != other.words)

    def distance(self, other: Bag) -> float:
        costs = self.costs(other)
        plan = _pot().emd(self.shares, other.shares, costs, PIVOTS, center_dual=False, check_marginals=False)
        return float(np.vdot(plan, costs))


def set_distance(first: Sentences, second: Sentences, vectors: np.ndarray) -> float:
    """The mean distance under the best pairing of two equally large sets.

    Costs start as lower bounds, and those that the best pairing uses are replaced by the true ones. A best
    pairing that uses true costs alone is optimal, and by then most pairs have not been solved.
    """
    from scipy.optimize import linear_sum_assignment

    different: dict[tuple[int, ...], int] = {}  # a collapsed model repeats itself; copies share a row
    row_of = np.array([different.setdefault(tuple(ids), len(different)) for ids in first])
    left, right = ([Bag(list(ids), vectors) for ids in side] for side in (different, second))
    costs = np.maximum(_lower_bounds(left, right, vectors), _lower_bounds(right, left, vectors).T)
    solved = np.zeros(costs.shape, bool)
    while True:
        numbers, columns = linear_sum_assignment(costs[row_of])
        rows = row_of[numbers]
        pending = ~solved[rows, columns]
        if not pending.any():
            return float(costs[rows, columns].mean())
        for row, column in zip(rows[pending], columns[pending], strict=True):
            costs[row, column] = left[row].distance(right[column])
        solved[rows, columns] = True


def _lower_bounds(sources: list[Bag], targets: list[Bag], vectors: np.ndarray) -> np.ndarray:
    """The relaxed distance: every word of a source moves to its nearest word of the target."""
    words = np.concatenate([bag.words for bag in sources])
    shares = np.concatenate([bag.shares for bag in sources])
    starts = np.cumsum([0, *(len(bag.words) for bag in sources[:-1])])
    everything = Bag(words.tolist(), vectors)
    places = np.searchsorted(everything.words, words)
    nearest = (target.costs(everything).min(axis=0) for target in targets)
    return np.stack([np.add.reduceat(costs[places] * shares, starts) for costs in nearest], axis=1)


@cache
def _pot() -> ModuleType:
    """POT loads torch for a backend that we do not use, unless it is told not to."""
    switch = "POT_BACKEND_DISABLE_PYTORCH"
    if "torch" in sys.modules or switch in os.environ:
        return import_module("ot")
    os.environ[switch] = "1"
    try:
        return import_module("ot")
    finally:
        del os.environ[switch]
