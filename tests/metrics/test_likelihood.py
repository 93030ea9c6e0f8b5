from itertools import product

import numpy as np
import pytest

from tests.metrics.cases import compute, dataset, of
from textgan_bench import CorpusTask, OracleTask
from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.sentences import Dataset, Vocabulary
from textgan_bench.core.settings import Evaluation
from textgan_bench.core.task import find_metrics
from textgan_bench.evaluation.frontier import frontier_signature, measure_frontier

NUMBERS = Vocabulary.of_numbers(2, 2)
PAIRS = list(product(range(2), repeat=2))
P, G = np.array([0.5, 0.5]), np.array([0.25, 0.75])


def tempered(chances, temperature):
    return chances ** (1 / temperature) / (chances ** (1 / temperature)).sum()


def coin(chances):
    """Two independent tokens. Its samples hold each sentence in exactly its share, so means are exact."""

    def sample(n, temperature):
        p = tempered(chances, temperature)
        return of([pair for pair in PAIRS for _ in range(round(n * p[pair[0]] * p[pair[1]]))])

    return Sampler(sample, lambda ids, t: np.log(tempered(chances, t))[NUMBERS.padded(ids)])


def synthetic(model, temperature=1.0, **evaluation):
    draw = coin(P).sample(4, 1)
    data = Dataset(NUMBERS, NUMBERS.tokens, draw, draw, draw, "0123456789")
    counts = Evaluation(samples=400, jsd_samples=400, frontier_samples=400, **evaluation)
    return MetricInputs(model, data, counts, coin(P), temperature)


def values(ids, inputs):
    return [score.value for score in compute(ids, inputs).values()]


def divergence(p, q):
    return sum((side * np.log(2 * side / (p + q))).sum() for side in (p, q)) / 2


@pytest.mark.parametrize("temperature", [1.0, 0.5])
def test_against_enumeration(temperature):
    g = tempered(G, temperature)
    assert values(
        ["nll_oracle", "nll_test", "jsd", "jsd_token"], synthetic(coin(G), temperature)
    ) == pytest.approx(
        [np.log(2), -P @ np.log(g), divergence(np.outer(P, P), np.outer(g, g)), 2 * divergence(P, g)]
    )


def test_the_oracle_does_not_diverge_from_itself():
    assert values(["jsd", "jsd_token"], synthetic(coin(P))) == [0, 0]


def test_real_and_padded_tokens_on_text():
    data = dataset(test=[[2], [2, 11], [2, 2, 2, 2, 2]], size=3, max_length=4)
    log_p = np.append(np.log([0.5, 0.125, 0.375]), 0)  # the end, unknown, a word; padding
    model = Sampler(None, lambda ids, _: log_p[data.vocabulary.padded(ids)])
    total = -np.log(0.375 * 0.5 * 0.375 * 0.125 * 0.5 * 0.375**4)
    scores = values(["nll_test", "nll_test_padded"], MetricInputs(model, data, Evaluation()))
    assert scores == pytest.approx([total / (2 + 3 + 4), total / 12])


@pytest.mark.parametrize("broken", [np.nan, -np.inf])
def test_a_diverged_model_has_no_value(broken):
    model = Sampler(coin(G).sample, lambda ids, _: np.full((len(ids), 2), broken))
    for score in compute(["nll_test", "jsd", "jsd_token"], synthetic(model)).values():
        assert (score.value, score.reason) == (None, "not a finite number")


def test_the_synthetic_frontier_takes_the_likelihood_at_each_temperature():
    inputs = synthetic(coin(G), temperatures=(1.0, 0.5))
    axes = find_metrics(OracleTask.frontier)
    frontier = measure_frontier(axes, inputs)
    assert (frontier.quality_metric, frontier.coverage_metric) == ("nll_oracle", "nll_test")
    assert frontier.temperatures == [0.5, 1.0]
    assert frontier.coverage == pytest.approx([-P @ np.log([0.1, 0.9]), -P @ np.log(G)])
    assert frontier.signature == frontier_signature(axes, inputs)
    assert frontier.signature == "frontier|axes:nll_oracle,nll_test|n:400|temps:0.5,1.0|data:012345|v:1"
    assert measure_frontier(axes, synthetic(Sampler(coin(G).sample))) is None


def test_the_text_frontier_leaves_out_a_temperature_that_writes_nothing():
    first, second = [2, 3, 4, 5], [6, 7, 8, 9]
    written = {0.1: [[], []], 0.5: [first, first], 1.0: [first, [1]]}
    evaluation = Evaluation(temperatures=tuple(written))
    model = Sampler(lambda _, temperature: of(written[temperature]))
    frontier = measure_frontier(
        find_metrics(CorpusTask.frontier), MetricInputs(model, dataset(test=[first, second]), evaluation)
    )
    assert (frontier.temperatures, frontier.quality, frontier.coverage) == ([0.5, 1], [1, 0.5], [1, 0])
