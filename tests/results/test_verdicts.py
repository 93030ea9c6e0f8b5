"""Verdicts on made-up records, and on the reference records that ship with the package."""

from datetime import UTC, datetime

import numpy as np
import pytest

from tests.results.records import frontier, scores, store, store_seeds
from tests.results.test_comparison import rows
from tests.results.test_frontier_gain import BASELINE, ORACLE, curve
from textgan_bench.core.score import Curve, Position, Training
from textgan_bench.results.comparison import compare, with_labels
from textgan_bench.results.record import Record
from textgan_bench.results.selection import find_runs, select
from textgan_bench.results.suites import StoredSuite

STEADY = [0.5, 0.51, 0.52]


def store_gains(results, label, gains, values=None, selected=None, **fields):
    """Curves that lie so far beyond one that spans 2 in quality. The margin is a twentieth of that."""
    for seed, gain in enumerate(gains):
        final, best = (
            frontier([10, 8], [7 - one, 9 - one]) for one in (gain, gain if selected is None else selected)
        )
        shared = {
            "metrics": ["frontier_gain", *(values or {})],
            "frontiers": {"final": final, "selected": best},
        }
        store(results, label, seed, values, **shared | fields)


@pytest.fixture
def results(tmp_path):
    store_gains(
        tmp_path, "mle", [0, 0, 0], conditions={"width": 32, "pretrain_steps": 9}, settings={"clip": 5}
    )
    return tmp_path


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [
        (STEADY, "better"),
        ([-0.5, -0.51, -0.52], "worse"),
        ([0.01, -0.01, 0.02], "no difference"),
        ([0, 0, 0], "no difference"),
        ([0.05, 0.0501, 0.0502], "no difference"),  # significant, and too small to matter
        ([0.2, -0.2, 0], "undecided"),
        ([0], "undecided"),
        ([5], "undecided"),
    ],
)
def test_the_interval_decides(results, gains, verdict):
    store_gains(results, "cot", gains)
    table = rows(results)
    assert (table["CoT"].verdict, table["MLE"].verdict) == (verdict, None)
    assert table["CoT"].reason


@pytest.mark.parametrize(("gains", "verdict"), [(STEADY, "better"), ([-0.5, -0.51, -0.52], "undecided")])
def test_a_bound_can_win_but_not_lose(results, gains, verdict):
    store_gains(results, "cot", gains, likelihood="bound")
    assert rows(results)["CoT"].verdict == verdict


@pytest.mark.parametrize("overfitting", [-1, 1])
def test_a_copy_of_the_baseline_neither_wins_nor_loses_by_its_checkpoint(tmp_path, overfitting):
    for label in ("mle", "cot"):
        store_gains(tmp_path, label, [overfitting * gain for gain in STEADY], selected=0)
    assert rows(tmp_path)["CoT"].verdict == "no difference"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"conditions": {"width": 64}}, "it has width=64 where MLE has width=32"),
        (
            {"training": Training(stages={"mle": "other"}), "settings": {"clip": 1}},
            "clip=1 where MLE has clip=5",
        ),
        ({"training": Training(stages={"mle": "other"})}, "other code"),
        ({"conditions": {"width": 32}, "settings": {"clip": 1}, "overrides": {"clip": 1}}, None),
        ({"training": Training(stages={"mle": "aaaaaaaa", "delibmle": "other"})}, None),
    ],
)
def test_other_conditions_are_named_and_never_tested(results, fields, cause):
    store_gains(results, "cot", STEADY, **fields)
    row = rows(results)["CoT"]
    assert row.verdict == ("not comparable" if cause else "better")
    if cause:
        assert cause in row.reason
        assert row.cells["frontier_gain"].p_value is None


def test_the_baseline_is_plain_mle_unless_the_suite_names_another(results):
    store_gains(results, "mle-tiny", [-0.5, -0.51, -0.52], method="mle", baseline=True, position=0, minute=1)
    assert {row.label: row.verdict for row in rows(results).values()} == {"mle": None, "mle-tiny": "worse"}
    store(results, "oracle", baseline_label="mle-tiny", minute=2)
    assert [rows(results)[name].verdict for name in ("MLE", "mle-tiny")] == ["better", None]


def test_the_model_that_training_started_from_earns_nothing(results):
    curves = [Curve(phase="pretrain", pretraining=True), Curve(phase="adversarial")]
    training = Training(curves=curves, selected_at=Position(phase="adversarial", step=0))
    store_gains(results, "seqgan", STEADY, training=training)
    row = rows(results, "selected")["SeqGAN"]
    assert (row.verdict, row.cells["frontier_gain"].verdict, row.seeds_wanted) == ("undecided", 0, None)
    assert "adversarial training never helped" in row.reason
    assert rows(results)["SeqGAN"].verdict == "better"


@pytest.mark.parametrize(
    ("aucs", "noted"), [([0.5, 0.55, 0.52], True), ([0.9, 0.7, 0.5], False), ([], False)]
)
def test_a_discriminator_that_stays_near_chance_is_named(results, aucs, noted):
    training = Training(curves=[Curve(phase="adversarial", values={"discriminator_auc": aucs})])
    store_gains(results, "seqgan", STEADY, training=training)
    assert ("nothing about adversarial training" in rows(results)["SeqGAN"].reason) == noted


@pytest.mark.parametrize(
    ("real", "own", "verdict"),
    [
        (0, 0, "better"),
        (0, 0.05, "undecided"),
        (0, 0.5, "broken"),
        (0.5, 0.55, "better"),
        (0.5, 0.9, "broken"),
    ],
)
def test_copying_is_judged_beside_real_text(tmp_path, real, own, verdict):
    store(tmp_path, "oracle", 0, {"copy_rate": real}, minute=-1)
    store_gains(tmp_path, "mle", [0, 0, 0], {"copy_rate": 0})
    store_gains(tmp_path, "cot", STEADY, {"copy_rate": own})
    row = rows(tmp_path)["CoT"]
    assert (row.verdict, row.cells["frontier_gain"].verdict) == (verdict, verdict == "better")


def test_one_broken_seed_is_enough(tmp_path):
    store(tmp_path, "real", 0, {"empty_rate": 0}, likelihood="none")
    store_seeds(tmp_path, "cot", {"empty_rate": [0, 0.25, 0]})
    assert (
        rows(tmp_path)["CoT"].reason
        == "25% of its samples are empty on 1 of 3 seeds, against 0% for real text"
    )


def test_repeats_are_counted_among_as_few_samples_as_real_text_has(tmp_path):
    store(tmp_path, "real", 0, {"repeat_rate": 0.1})
    many = scores({"repeat_rate": 0.7})
    many["repeat_rate"].details = {"at_real_size": 0.12}
    store(tmp_path, "cot", scores={"final": many})
    assert not rows(tmp_path)["CoT"].faults


def test_a_lost_seed_keeps_a_row_from_winning_on_the_others(results):
    store_gains(results, "mle", [0] * 4)
    store_gains(results, "cot", STEADY)
    store(results, "cot", 3, error="diverged", minute=-1)
    assert rows(results)["CoT"].verdict == "undecided"


@pytest.mark.parametrize(("coverage", "verdict"), [(9, "undecided"), (7.9, "better")])
def test_a_gain_in_quality_alone_is_no_win_even_as_the_criterion(tmp_path, coverage, verdict):
    store_seeds(tmp_path, "mle", {"nll_oracle": [9, 9, 9], "nll_test": [8] * 3}, criterion="nll_oracle")
    store_seeds(
        tmp_path, "cot", {"nll_oracle": [8, 8.01, 8.02], "nll_test": [coverage] * 3}, criterion="nll_oracle"
    )
    row = rows(tmp_path)["CoT"]
    assert (row.verdict, row.cells["nll_oracle"].verdict) == (verdict, verdict == "better")


def test_choosing_rows_changes_no_test(results):
    for label in ("cot", "a", "b"):
        store_gains(results, label, STEADY)
    whole = compare(find_runs(StoredSuite(results, "synthetic"))[0], "final")
    (part,) = with_labels([whole], ["cot"])
    assert [row.label for row in part.rows] == ["mle", "cot"]
    assert part.rows[1].cells["frontier_gain"].p_value == rows(results)["CoT"].cells["frontier_gain"].p_value


def test_the_shipped_results(tmp_path):
    def shipped(suite, checkpoint="final"):
        selection = find_runs(StoredSuite(tmp_path, suite), "quick")[0]
        return {row.label: row for row in compare(selection, checkpoint).rows}

    sentigan = shipped("sstb")["sentigan"]
    assert sentigan.verdict == "broken" and "68% of its samples never end" in sentigan.reason
    assert not any(cell.verdict > 0 for cell in sentigan.cells.values())
    assert shipped("synthetic")["seqgan"].cells["frontier_gain"].p_value == pytest.approx(0.034, abs=5e-4)
    seqgan = shipped("synthetic", "selected")["seqgan"]
    assert "never helped" in seqgan.reason and not any(cell.verdict for cell in seqgan.cells.values())


def simulated_verdicts(curves, seeds, noise, random, folder):
    """One table, from exact curves with noise for each run and for each of its points."""
    records = {}
    for position, (label, exact) in enumerate(curves.items()):
        points = len(exact.quality)
        for seed in range(seeds):
            quality = exact.quality + random.normal(random.normal(0, noise), noise / 3, points)
            coverage = exact.coverage + random.normal(0, noise / 10, points)
            noisy = frontier(coverage, quality, exact.temperatures)
            records[folder / f"{label}-{seed}"] = Record(
                **dict.fromkeys(["label", "method", "title", "recipe"], label),
                **{"suite": "s", "suite_version": 1, "budget": "quick", "data": "d", "position": position},
                seed=seed,
                requested=datetime(2025, 1, 1, tzinfo=UTC),
                metrics=["frontier_gain"],
                frontiers={"final": noisy, "selected": noisy},
            )
    return {row.label: row.verdict for row in compare(select(records, None), "selected").rows}


def test_equal_methods_are_told_apart_in_at_most_one_table_of_twenty(tmp_path):
    """The noise is far above the margin, so that the test alone has to hold the rate."""
    random, tables = np.random.default_rng(0), 500
    curves = dict.fromkeys(["mle", *"abcdefg"], curve(BASELINE))
    verdicts = [simulated_verdicts(curves, 3, 0.5, random, tmp_path).values() for _ in range(tables)]
    assert 0 < sum("better" in one or "worse" in one for one in verdicts) <= tables / 20


def test_many_quiet_seeds_make_a_winner_of_a_better_model_and_of_no_temperature(tmp_path):
    curves = {"mle": curve(BASELINE), "truer": curve(BASELINE + 0.1 * ORACLE)}
    curves |= {f"times-{factor:.2f}": curve(BASELINE / factor) for factor in np.geomspace(0.3, 3, 24)}
    verdicts = simulated_verdicts(curves, 30, 0.02, np.random.default_rng(0), tmp_path)
    assert [label for label, verdict in verdicts.items() if verdict == "better"] == ["truer"]
