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
from textgan_bench.results.verdicts.judging import sweep_margin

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


@pytest.mark.parametrize(
    ("coverage", "quality", "side"), [([14, 11], [4, 5], "worse"), ([7, 6], [10, 11], "better")]
)
def test_curves_that_trade_one_axis_for_the_other_without_overlap_have_no_gain(coverage, quality, side):
    gain = frontier_gain(frontier(coverage, quality), frontier([10, 8], [7, 9]))
    assert gain.value is None
    assert f"{side} coverage" in gain.reason


def test_a_curve_that_is_ahead_or_behind_on_both_axes_needs_no_overlap():
    baseline = frontier([10, 8], [7, 9])
    assert frontier_gain(frontier([7, 6], [4, 5]), baseline).value == pytest.approx(9 - 4)
    assert frontier_gain(frontier([14, 11], [8, 10]), baseline).value == pytest.approx(7 - 10)


@pytest.mark.parametrize("sweep", [SWEEP, (0.8, 1.0, 1.2), (0.4, 0.5, 2 / 3, 0.8, 0.9, 1.0, 1.1, 1.25)])
def test_no_temperature_turns_interpolation_into_a_gain_as_large_as_half_the_margin(sweep):
    baseline = curve(BASELINE, sweep)
    gains = [frontier_gain(curve(BASELINE / factor, sweep), baseline) for factor in np.geomspace(0.2, 5, 81)]
    values = [gain.value for gain in gains if gain.value is not None]
    assert len(values) > 10
    assert max(values) < sweep_margin(baseline) / 2


def test_on_text_the_repetitive_end_does_not_count():
    def text(bleu):
        return frontier([0.9, 0.6, 0.3, 0.2, 0.1], bleu, SWEEP, metrics=("bleu4", "self_bleu4"))

    baseline, rival = text([0.5, 0.4, 0.3, 0.2, 0.1]), text([0.9, 0.7, 0.3, 0.2, 0.1])
    assert frontier_gain(rival, baseline).value > 0.1
    assert frontier_gain(rival, baseline, real=0.15).value == pytest.approx(0, abs=0.01)


def test_a_likelihood_that_ignores_the_temperature_counts_at_temperature_one():
    assert frontier_gain(frontier([9, 9], [2, 8]), frontier([10, 8], [7, 9])).value == pytest.approx(0)


def test_a_swept_value_may_be_zero_or_unevenly_spaced():
    uneven = frontier([12, 9.1, 9.2, 8], [6, 8, 7.9, 9], (0, 0.98, 0.99, 1))
    points = module.smooth(uneven)
    assert (points.min(axis=0).tolist(), points.max(axis=0).tolist()) == ([8, 6], [12, 9])


def test_curves_compare_across_sweeps_but_not_across_sample_counts():
    def signed(signature):
        return curve(BASELINE).model_copy(update={"signature": signature})

    baseline = signed("frontier|n:500|temps:0.5,1.0|v:1")
    assert frontier_gain(signed("frontier|n:500|temps:0.3,1.0|v:1"), baseline).value == 0
    assert frontier_gain(signed("frontier|n:900|temps:0.5,1.0|v:1"), baseline).value is None
