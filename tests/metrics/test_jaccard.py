import numpy as np
import pytest
from hypothesis import given

from tests.metrics.cases import UNK, dataset, texts, value


def distance(sample, others):
    return 1 - max(len({*sample} & {*other}) / len({*sample} | {*other}) for other in others)


def check(samples, train, size):
    data = dataset(train, size=size)
    assert value("novelty", samples, data) == pytest.approx(np.mean([distance(s, train) for s in samples]))
    rest = [distance(sample, samples[:i] + samples[i + 1 :]) for i, sample in enumerate(samples)]
    assert value("diversity", samples, data) == pytest.approx(np.mean(rest))


@given(texts(shortest=1, fewest=2, words=8), texts(shortest=1, words=7))
def test_agrees_with_brute_force(samples, train):
    check(samples, train, 10)


def test_common_and_rare_words_together():
    random = np.random.default_rng(0)
    lines = [(2 + random.zipf(1.3, random.integers(1, 15)) % 900).tolist() for _ in range(500)]
    check(lines[:100], lines[100:], 902)


def test_sentences_with_more_words_than_a_byte_counts():
    check([list(range(2, 400)), list(range(50, 390))], [list(range(2, 380)), [2]], 400)
    check([list(range(2, 400)), [5]], [list(range(2, 200))], 400)


def test_a_copy_with_its_rare_word_unknown_is_not_novel():
    data = dataset([[2, 3, 11], [4, 5]])
    assert value("novelty", [[2, 3, UNK], [2, 3, 11]], data) == 0


def test_empty_samples_earn_nothing():
    data = dataset([[2, 3]])
    assert value("novelty", [[2, 3], []], data) == 0
    assert value("diversity", [[2, 3], [], [3, 2]], data) == 0
    assert value("diversity", [[2, 3], []], data) is None
