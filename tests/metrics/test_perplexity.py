import numpy as np
import pytest
from hypothesis import given

from tests.metrics.cases import UNK, dataset, of, texts, topical, value
from textgan_bench.metrics.perplexity import KneserNey, discounts


def test_fluency_by_hand():
    # Trained on "a b", every count is one and keeps half. Outcomes: a, b, the end, an unseen word.
    unigram = 0.5 / 3 + 0.5 / 4
    bigram = 0.5 + 0.5 * unigram
    trigram = 0.5 + 0.5 * bigram
    data = dataset([[2, 3]])
    assert value("fluency", [[2, 3]], data) == pytest.approx((bigram * trigram * trigram) ** (-1 / 3))
    assert value("fluency", [[UNK]], data) == pytest.approx((0.5 * 0.5 / 4 * unigram) ** (-1 / 2))


def test_reverse_perplexity_by_hand():
    # Trained on the sample "a b", over ten ids. The test sentence is "a c".
    seen, unseen = 0.5 / 3 + 0.5 / 10, 0.5 / 10
    chances = [0.5 + 0.5 * seen, 0.5 * 0.5 * unseen, seen]
    assert value("reverse_ppl", [[2, 3]], dataset(test=[[2, 4]])) == pytest.approx(
        np.prod(chances) ** (-1 / 3)
    )


def test_discounts_by_hand():
    counts = np.array([0, 1, 1, 1, 1, 2, 2, 3, 4, 9])  # Y = 4 / (4 + 2 * 2)
    assert discounts(counts) == pytest.approx((1 - 2 * 0.5 * 2 / 4, 2 - 3 * 0.5 / 2, 3 - 4 * 0.5))


def total_after(model, prefix, words):
    following = [[*prefix, word] for word in words] + [prefix]
    return sum(model.probabilities(of([ids]))[len(prefix)] for ids in following)


@given(texts(), texts(words=5))
def test_each_context_sums_to_one(train, prefixes):
    assert total_after(KneserNey(of(train), 6), prefixes[0], range(2, 7)) == pytest.approx(1)


def test_estimated_discounts_sum_to_one_too():
    train = topical(60, 0)
    assert total_after(KneserNey(of(train), 41), train[0][:2], range(2, 42)) == pytest.approx(1)


def test_the_unknown_word_is_less_fluent_than_a_rare_one():
    data = dataset([[2, 11, 3], [2, 12, 3], [2, 13, 3]])
    assert value("fluency", [[2, UNK, 3]], data) == value("fluency", [[2, 20, 3]], data)
    assert value("fluency", [[2, UNK, 3]], data) > 2 * value("fluency", [[2, 11, 3]], data)


def test_collapse_raises_reverse_perplexity():
    data, samples = dataset(test=topical(200, 0), size=42), topical(200, 1)
    assert value("reverse_ppl", samples[:2] * 100, data) > 2 * value("reverse_ppl", samples, data)
