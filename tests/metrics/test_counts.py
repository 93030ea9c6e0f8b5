from collections import Counter

import numpy as np
import pytest
from hypothesis import given

from tests.metrics.cases import UNK, dataset, of, texts, value
from textgan_bench.metrics.ngrams import tally
from textgan_bench.metrics.overlap import ms_jaccard


def test_distinct_by_hand():
    samples = [[2, 3, 2, 3], [2, 3], [4]]
    assert [value(f"distinct{n}", samples) for n in (1, 2, 3)] == [3 / 7, 2 / 4, 1]
    assert value("distinct3", [[2, 3], [4, 5]]) is None


def test_ms_jaccard_by_hand():
    data = dataset(test=[[2, 3, 4, 5], [2, 3, 4, 6]])
    ratios = [3.5 / 4.5, 2.5 / 3.5, 1.5 / 2.5, 0.5 / 1.5]
    assert value("ms_jaccard", [[2, 3, 4, 5]], data) == pytest.approx(np.prod(ratios) ** 0.25)


def test_ms_jaccard_of_one_word_sentences_and_of_nothing():
    assert ms_jaccard(of([[2], [3]]), of([[2], [2]])) == pytest.approx(0.5 / 1.5)
    assert ms_jaccard(of([[], []]), of([[2]])) == 0


@given(texts(shortest=4, words=3), texts(shortest=1, words=2))
def test_ms_jaccard_agrees_with_counters(first, second):
    def rates(sentences, n):
        counts = Counter(tuple(ids[i : i + n]) for ids in sentences for i in range(len(ids) - n + 1))
        return Counter({gram: count / len(sentences) for gram, count in counts.items()})

    pairs = [(rates(first, n), rates(second, n)) for n in (1, 2, 3, 4)]
    expected = np.prod([(a & b).total() / (a | b).total() for a, b in pairs]) ** 0.25
    assert ms_jaccard(of(first), of(second)) == pytest.approx(expected)


def test_output_rates_by_hand():
    samples, data = [[2, UNK], [], [2, UNK], [2, 3, 4, 15], [3, 3, 3]], dataset(max_length=4)
    assert value("empty_rate", samples, data) == 1 / 5
    assert value("repeat_rate", samples, data) == pytest.approx(1 / 5)
    assert value("unknown_rate", samples, data) == 3 / 11
    assert value("cut_rate", samples, data) == 1 / 5


def test_copies_count_as_written_and_as_a_model_sees_them():
    data = dataset([[2, 3], [4, 11], [5, 6, 7, 8, 9]], max_length=4)
    assert value("copy_rate", [[2, 3], [4, 11], [4, UNK], [5, 6, 7, 8]], data) == 1
    assert value("copy_rate", [[3, 2], [4, 12], [5, 6, 7], [], [2, 3]], data) == 1 / 5


@pytest.mark.parametrize("largest", [1, 2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1])
def test_pairs_are_tallied_whatever_their_size(largest):
    owner, item = np.array([2**16 - 1, 0, 2**16 - 1], np.int32), np.array([largest, 0, largest], np.int32)
    assert [part.tolist() for part in tally(owner, item)] == [[0, 2**16 - 1], [0, largest], [1, 2]]
