"""Curves are exact here: the oracle and the models are single distributions over 5,000 tokens."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from tests.results.records import frontier
from textgan_bench.results import frontier_gain as module
from textgan_bench.results.columns import Columns

frontier_gain = partial(module.frontier_gain, columns=Columns())
SWEEP = (0.5, 0.67, 0.8, 1.0, 1.2)
ORACLE, NOISE = np.random.default_rng(0).normal(size=(2, 5000)) * 2
BASELINE = 0.5 * ORACLE + 0.4 * NOISE


def curve(logits, temperatures=SWEEP):
    truth = log_softmax(ORACLE)
    models = [log_softmax(logits / temperature) for temperature in temperatures]
    coverage = [-np.exp(truth) @ model for model in models]
    return frontier(coverage, [-np.exp(model) @ truth for model in models], temperatures)


def test_the_baseline_gains_exactly_nothing_over_itself():
    assert frontier_gain(curve(BASELINE), curve(BASELINE)).value == 0


@given(st.floats(0.5, 1.0))
def test_a_cooled_copy_gains_nothing(temperature):
    baseline = curve(BASELINE)
    assert max(baseline.quality) - min(baseline.quality) > 1.5
    assert frontier_gain(curve(BASELINE / temperature), baseline).value == pytest.approx(0, abs=0.005)


def test_the_oracle_gains_and_a_noisier_model_loses():
    assert frontier_gain(curve(ORACLE, (0.35, *SWEEP)), curve(BASELINE)).value > 1
    assert frontier_gain(curve(0.5 * ORACLE + 0.5 * NOISE), curve(BASELINE)).value < -0.1


def test_five_points_give_nearly_what_two_hundred_give():
    fine = tuple(np.geomspace(0.5, 1.2, 200))
    rival = 0.6 * ORACLE + 0.4 * NOISE
    exact = frontier_gain(curve(rival, fine), curve(BASELINE, fine)).value
    assert frontier_gain(curve(rival), curve(BASELINE)).value == pytest.approx(exact, abs=0.02)


def test_temperatures_past_the_best_coverage_change_nothing():
    rival, hot = curve(0.6 * ORACLE + 0.4 * NOISE), curve(BASELINE, (*SWEEP, 1.6, 2.5, 4))
    assert hot.coverage[-1] > hot.coverage[-2] > hot.coverage[-3] > hot.coverage[3]
    usual = frontier_gain(rival, curve(BASELINE)).value
    assert frontier_gain(rival, hot).value == pytest.approx(usual, abs=0.01)


def test_only_the_shared_range_counts():
    # Between coverages 9 and 10 the baseline falls from 8 to 7, and the rival from 7 to 6.5.
    gain = frontier_gain(frontier([13, 9], [5, 7]), frontier([10, 8], [7, 9]))
    assert gain.value == pytest.approx(0.75)


def test_on_text_higher_quality_is_the_gain():
    def text(self_bleu, bleu):
        return frontier(self_bleu, bleu, metrics=("bleu4", "self_bleu4"))

    assert frontier_gain(text([0.8, 0.2], [0.6, 0.3]), text([0.8, 0.2], [0.5, 0.2])).value == pytest.approx(
        0.1
    )


@pytest.mark.parametrize(("coverage", "side"), [([14, 11], "worse"), ([7, 6], "better")])
def test_curves_that_do_not_overlap_have_no_gain(coverage, side):
    gain = frontier_gain(frontier(coverage, [4, 5]), frontier([10, 8], [7, 9]))
    assert gain.value is None
    assert f"{side} coverage" in gain.reason


def test_curves_compare_across_sweeps_but_not_across_sample_counts():
    def signed(signature):
        return curve(BASELINE).model_copy(update={"signature": signature})

    baseline = signed("frontier|n:500|temps:0.5,1.0|v:1")
    assert frontier_gain(signed("frontier|n:500|temps:0.3,1.0|v:1"), baseline).value == 0
    assert frontier_gain(signed("frontier|n:900|temps:0.5,1.0|v:1"), baseline).value is None
