import numpy as np
import pytest
from hypothesis import given
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from tests.metrics.cases import UNK, dataset, of, texts, value
from textgan_bench.metrics.bleu import bleu, self_bleu


def nltk_bleu(sample, references):
    return [sentence_bleu(references, sample, (1 / n,) * n, SmoothingFunction().method1) for n in range(1, 6)]


@given(texts(words=5), texts(shortest=1))
def test_bleu_agrees_with_nltk(samples, references):
    expected = [nltk_bleu(sample, references) for sample in samples]
    np.testing.assert_allclose(bleu(of(samples), of(references)).T, expected, rtol=1e-11)


@given(texts(fewest=2, words=3))
def test_self_bleu_agrees_with_nltk(samples):
    expected = [nltk_bleu(sample, samples[:i] + samples[i + 1 :]) for i, sample in enumerate(samples)]
    np.testing.assert_allclose(self_bleu(of(samples)).T, expected, rtol=1e-11)


def test_a_tie_in_length_goes_to_the_shorter_reference():
    assert value("bleu2", [[2, 3, 4]], dataset(test=[[2, 3], [2, 3, 4, 5]])) == 1


def test_the_largest_ids_do_not_collide():
    top = 2**31 - 1
    samples, references = [[top, top - 1, top, 2, top]], [[top, top - 1, top, 3, top]]
    assert bleu(of(samples), of(references))[:, 0] == pytest.approx(nltk_bleu(samples[0], references))


def test_references_can_be_limited_to_the_first():
    data = dataset(test=[[2, 3], [4, 5]])
    assert value("bleu2", [[4, 5]], data) == 1
    assert value("bleu2", [[4, 5]], data, references=1) == 0


def test_the_unknown_word_earns_neither_quality_nor_variety():
    assert value("bleu2", [[UNK, UNK]], dataset(test=[[11, 12]])) == 0
    assert value("self_bleu2", [[UNK, UNK], [UNK, UNK]]) == 1
