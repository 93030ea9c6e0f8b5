from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from tests.metrics.cases import UNK, corrupted, dataset, of, topical, value
from textgan_bench.metrics.wmd import WINDOW, set_distance, word_vectors

DATA = dataset(topical(400, 0), topical(40, 1), size=42)
FOUR_SENTENCES = st.lists(st.lists(st.integers(2, 7), min_size=1, max_size=4), min_size=4, max_size=4)


@settings(max_examples=15)
@given(FOUR_SENTENCES, FOUR_SENTENCES)
@example([[2, 3], [4], [2, 3], [4]], [[5], [2, 6], [3, 7, 7], [4, 2]])
def test_agrees_with_trying_every_pairing(first, second):
    vectors = np.random.default_rng(0).normal(size=(9, 3))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)

    def distance(a, b):
        # With each side repeated to the same length, transport is an assignment.
        costs = np.linalg.norm(vectors[a * len(b)][:, None] - vectors[b * len(a)], axis=2)
        return costs[linear_sum_assignment(costs)].mean()

    costs = np.array([[distance(a, b) for b in second] for a in first])
    expected = min(costs[range(4), order].mean() for order in permutations(range(4)))
    assert set_distance(of(first), of(second), vectors) == pytest.approx(expected, abs=1e-9)


def test_vectors_agree_with_a_dense_decomposition():
    sentences, size = corrupted(topical(300, 0), 0.7, size=102), 102
    pairs = np.zeros((size, size))
    for ids in sentences:
        for i, j in permutations(range(len(ids)), 2):
            pairs[ids[i], ids[j]] += abs(i - j) <= WINDOW
    pairs = pairs[2:, 2:]
    ppmi = np.log(np.maximum(pairs * pairs.sum() / np.outer(pairs.sum(1), pairs.sum(1)), 1))
    directions, sizes, _ = np.linalg.svd(ppmi)
    expected = directions[:, :64] * np.sqrt(sizes[:64])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    vectors = word_vectors(of(sentences), size)
    np.testing.assert_allclose(vectors[2:-1] @ vectors[2:-1].T, expected @ expected.T, atol=1e-5)
    assert not vectors[[0, 1, -1]].any()


def test_zero_on_equal_sets_in_any_order():
    test = [*topical(20, 1), [50, 51, 2]]
    assert value("wmd", test[::-1], dataset(topical(100, 0), test, size=42)) == 0


def test_rises_under_corruption_and_collapse():
    samples = topical(40, 2)
    distances = [value("wmd", corrupted(samples, share), DATA) for share in (0, 0.2, 0.5, 1)]
    assert all(a < b for a, b in pairwise(distances))
    assert value("wmd", samples[:2] * 20, DATA) > 1.3 * distances[0]


@pytest.mark.parametrize("sample", [[UNK], []])
def test_unknown_and_empty_output_is_far_from_everything(sample):
    data = dataset([[2], [3]], [[2], [11]])
    assert value("wmd", [[2], sample], data) == pytest.approx(np.sqrt(2) / 2)
