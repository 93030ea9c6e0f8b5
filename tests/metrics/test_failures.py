"""The signs of failure, on samples whose right value is known."""

import numpy as np
import pytest
from scipy.special import log_softmax
from scipy.stats import ks_2samp

from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary
from textgan_bench.core.settings import Evaluation
from textgan_bench.core.task import find_metrics
from textgan_bench.evaluation.scores import compute

WORDS, LENGTH = 60, 12
FOLLOWERS = np.random.RandomState(0).randint(2, WORDS + 2, (WORDS + 2, 10))


def chain(n, seed):
    random = np.random.RandomState(seed)
    tokens = random.randint(2, WORDS + 2, (n, LENGTH))
    for place in range(1, LENGTH):
        tokens[:, place] = FOLLOWERS[tokens[:, place - 1], random.randint(10, size=n)]
    return tokens


TRAIN = chain(1000, 1)
DATA = Dataset.of(
    Vocabulary.of_words(map(str, range(WORDS)), 20),
    *(Sentences.from_lists(tokens.tolist()) for tokens in (TRAIN, chain(500, 2), chain(10, 3))),
)


def value(metric, samples, log_prob=None):
    model = Sampler(lambda n, _: Sentences.from_lists(list(samples))[:n], log_prob)
    return compute(find_metrics([metric]), MetricInputs(model, DATA, Evaluation(samples=1000)))[metric].value


def test_near_copies_are_found_by_their_words_or_by_a_long_passage():
    edited, quoting = TRAIN.copy(), chain(1000, 4)
    edited[:, 6], quoting[:, :9] = quoting[:, 6], TRAIN[:, :9]
    assert value("near_copy_rate", chain(1000, 5)) < 0.04
    assert value("near_copy_rate", TRAIN[:, ::-1]) == 1
    assert value("near_copy_rate", edited) > 0.95
    assert value("near_copy_rate", np.hstack([quoting, chain(1000, 6)[:, :7]])) == 1


def test_length_distance_is_the_kolmogorov_smirnov_statistic():
    lengths = np.random.RandomState(0).randint(8, 15, 300)
    expected = ks_2samp(lengths, [LENGTH] * 1000).statistic
    assert value("length_distance", [[2] * length for length in lengths]) == pytest.approx(expected)


def test_disorder_runs_from_real_text_to_word_frequencies():
    shuffled = np.random.RandomState(1).permutation(TRAIN.ravel()).reshape(TRAIN.shape)
    assert value("disorder", chain(1000, 4)) == pytest.approx(0, abs=0.05)
    assert value("disorder", shuffled) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("sharpness", [0.9, 1, 1.1])
def test_likelihood_mismatch_recovers_the_hidden_temperature(sharpness):
    random = np.random.RandomState(0)
    logits = random.normal(0, 2, WORDS)
    samples = 2 + random.choice(WORDS, (500, 19), p=np.exp(log_softmax(logits * sharpness)))

    def log_prob(sentences, temperature):
        return log_softmax(logits / temperature)[np.array(list(sentences)) - 2]

    assert value("likelihood_mismatch", samples, log_prob) == pytest.approx(abs(sharpness - 1), abs=0.025)
