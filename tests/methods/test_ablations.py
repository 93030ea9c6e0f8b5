import pytest

from textgan_bench import RewardSettings, Vocabulary
from textgan_bench.core.settings import BUDGETS
from textgan_bench.core.suite import load_suite
from textgan_bench.planning.plan import plan

pytestmark = pytest.mark.parametrize("budget", BUDGETS)


def jobs(budget):
    return plan(load_suite("ablations"), budget, seeds=1)


def test_no_two_rows_are_the_same_run(budget):
    runs = [(job.method, job.settings) for job in jobs(budget)]
    assert len(set(runs)) == len(runs)


def test_every_reward_driven_method_has_both_controls(budget):
    rows = {
        (job.method, job.settings.reward) for job in jobs(budget) if isinstance(job.settings, RewardSettings)
    }
    assert len(rows) == 5 * 3


def test_the_wide_mle_is_as_large_as_delibmle(budget):
    wide, two_pass = (
        job.method(job.settings, Vocabulary.of_numbers(5000, 20)).parameter_count()
        for job in jobs(budget)
        if job.label.endswith("delibmle")
    )
    assert wide == pytest.approx(two_pass, rel=0.01)
