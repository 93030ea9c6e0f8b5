"""Which settings a row must share with the baseline."""

import pytest

from textgan_bench.core.suite import load_suite
from textgan_bench.planning.plan import plan


def differences(method, settings=None, suite="sstb", budget="paper"):
    """From a plain MLE run of the same suite."""
    (baseline,) = plan(load_suite(suite), budget, ["mle"], 1)
    (job,) = plan(load_suite(suite), budget, [method], 1, settings)
    return {key for key, value in job.shared_settings.items() if value != baseline.shared_settings[key]}


@pytest.mark.parametrize("budget", ["smoke", "quick", "paper"])
@pytest.mark.parametrize("suite", ["synthetic", "sstb", "wmt_news"])
def test_every_built_in_method_shares_the_baselines(suite, budget):
    jobs = plan(load_suite(suite), budget, ["all"], 1)
    baseline = next(job for job in jobs if job.label == "mle").shared_settings
    assert {"width", "batch_size", "pretrain_steps"} <= baseline.keys()
    assert [job.label for job in jobs if not job.shared_settings.items() <= baseline.items()] == []


@pytest.mark.parametrize(
    ("method", "settings", "expected"),
    [
        ("cot", {"all.width": 8}, {"width"}),
        ("cot", {"cot.width": "8"}, {"width"}),
        ("seqgan", {"all.pretrain_rate": 0.5, "all.pretrain_steps": 3}, {"pretrain_rate", "pretrain_steps"}),
        ("seqgan", {"seqgan.rollouts": 3, "all.generator_rate": 0.5}, set()),
        ("delibmle", {"delibmle.pretrain_rate": 0.5}, set()),
    ],
)
def test_only_shared_settings_count(method, settings, expected):
    assert differences(method, settings) == expected
