import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from textgan_bench.results import statistics

samples = st.lists(st.integers(-1000, 1000).map(lambda number: number / 100), min_size=2, max_size=12)


def test_interval_matches_a_printed_t_table():
    assert statistics.margin([1, 2, 3]) == pytest.approx(4.3027 / 3**0.5, abs=1e-4)
    assert statistics.margin([0, 2]) == pytest.approx(12.706, abs=1e-3)


def test_one_value_has_no_interval_and_values_that_do_not_vary_have_no_test():
    assert statistics.margin([1.0]) is None
    assert statistics.margin([0.1] * 3) == 0
    assert statistics.p_value([1.0]) is None
    assert statistics.p_value([0.1] * 3) is None


@given(samples)
def test_interval_and_p_value_agree_with_scipy(values):
    assume(len(set(values)) > 1)
    expected = stats.ttest_1samp(values, 0)
    assert statistics.p_value(values) == pytest.approx(expected.pvalue)
    assert statistics.mean(values) + statistics.margin(values) == pytest.approx(
        expected.confidence_interval().high
    )


def test_holm_by_hand():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@given(st.lists(st.floats(0, 1), max_size=20))
def test_holm_lies_between_no_correction_and_bonferroni(p_values):
    for raw, corrected in zip(p_values, statistics.holm(p_values), strict=True):
        assert raw <= corrected <= min(1, raw * len(p_values))


def test_agreement_by_hand():
    # Observed: the two orders of the pair (1, 2) over 4 values. Expected: 22 over 12 ordered pairs.
    assert statistics.agreement([[1, 2], [3, 3], [5]]) == pytest.approx(1 - (2 / 4) / (22 / 12))
    assert statistics.agreement([[1, 1], [4, 4]]) == 1
    assert statistics.agreement([[1], [4]]) is None
    assert statistics.agreement([[3, 3], [3, 3]]) is None


@given(st.lists(st.lists(st.integers(1, 5), min_size=2, max_size=4), min_size=1, max_size=8))
def test_agreement_equals_its_definition_over_pairs(items):
    pooled = [score for scores in items for score in scores]
    assume(len(set(pooled)) > 1)
    observed = sum((a - b) ** 2 / (len(scores) - 1) for scores in items for a in scores for b in scores)
    expected = sum((a - b) ** 2 for a in pooled for b in pooled) / (len(pooled) - 1)
    assert statistics.agreement(items) == pytest.approx(1 - observed / expected)
