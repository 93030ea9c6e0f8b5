from dataclasses import replace

import pytest

from tests.metrics.cases import compute, corrupted, dataset, inputs_of, of, topical
from tests.results.records import frontier, scores, store, store_seeds
from textgan_bench.results.comparison import compare
from textgan_bench.results.selection import find_runs
from textgan_bench.results.suites import StoredSuite

GAIN = {"metrics": ["frontier_gain"]}


def rows(results, checkpoint="final", **options):
    (selection,) = find_runs(StoredSuite(results, "synthetic"), **options)
    return {row.name: row for row in compare(selection, checkpoint).rows}


def test_each_label_shows_the_recipe_last_asked_for(tmp_path):
    store(tmp_path, "cot", 0, {"nll_test": 1}, minute=9)
    store(tmp_path, "mle", 0, {"nll_test": 2}, minute=1, recipe="bbbbbbbb")
    store(tmp_path, "mle", 0, {"nll_test": 3}, minute=2)
    store(tmp_path, "mle", 1, {"nll_test": 5}, minute=0)
    assert [(name, row.mean("nll_test")) for name, row in rows(tmp_path).items()] == [("MLE", 4), ("CoT", 1)]
    assert list(rows(tmp_path, earlier=True)) == ["MLE", "MLE (bbbbbb)", "CoT"]


def test_runs_on_earlier_data_are_left_out(tmp_path):
    store(tmp_path, "cot", 0, {"nll_test": 1}, data="old")
    store(tmp_path, "mle", 0, {"nll_test": 2}, minute=1)
    assert list(rows(tmp_path)) == ["MLE"]
    assert not rows(tmp_path, earlier=True)["CoT (aaaaaa)"].competes


def test_budgets_are_never_pooled_and_the_highest_with_a_method_is_shown(tmp_path):
    store(tmp_path, "mle", 0, {"nll_test": 1}, budget="smoke", minute=5)
    store(tmp_path, "mle", 1, {"nll_test": 2})
    store(tmp_path, "oracle", 0, {"nll_test": 0}, budget="paper")
    assert rows(tmp_path)["MLE"].cells["nll_test"].values == {1: 2}
    assert rows(tmp_path, budget="smoke")["MLE"].cells["nll_test"].values == {0: 1}


def test_only_the_latest_signature_is_pooled(tmp_path):
    store(tmp_path, "mle", 0, {"nll_test": 100})
    store(tmp_path, "mle", 1, {"nll_test": 2}, version=2, minute=1)
    cell = rows(tmp_path)["MLE"].cells["nll_test"]
    assert (cell.mean, cell.margin) == (2, None)
    assert "signature" in cell.reason


def test_a_failed_seed_counts_in_no_score(tmp_path):
    store(tmp_path, "mle", 0, {"nll_test": 2})
    store(tmp_path, "mle", 1, {"nll_test": 100}, error="out of memory")
    assert rows(tmp_path)["MLE"].cells["nll_test"].values == {0: 2}


def test_the_test_is_paired_by_seed(tmp_path):
    store_seeds(tmp_path, "mle", {"nll_test": [7, 9, 11]})
    store_seeds(tmp_path, "seqgan", {"nll_test": [6.9, 8.89, 10.91]})
    store_seeds(tmp_path, "cot", {"nll_test": [10.91, 6.9, 8.89]})
    table = rows(tmp_path)
    assert [table[name].cells["nll_test"].p_value < 0.05 for name in ("SeqGAN", "CoT")] == [True, False]


def test_more_methods_ask_for_stronger_evidence(tmp_path):
    store_seeds(tmp_path, "mle", {"nll_test": [9, 9, 9]})
    store_seeds(tmp_path, "seqgan", {"nll_test": [7, 6, 5.9]})
    alone = rows(tmp_path)["SeqGAN"].cells["nll_test"]
    for label in "abc":
        store_seeds(tmp_path, label, {"nll_test": [8, 9, 10]})
    among_four = rows(tmp_path)["SeqGAN"].cells["nll_test"]
    assert alone.p_value < 0.05 < among_four.p_value
    assert among_four.p_value == pytest.approx(4 * alone.p_value)


def test_rows_that_are_not_tested_ask_for_no_stronger_evidence(tmp_path):
    store_seeds(tmp_path, "mle", {"nll_test": [9, 9, 9]}, conditions={"width": 32})
    store_seeds(tmp_path, "seqgan", {"nll_test": [7, 6, 5.9]})
    alone = rows(tmp_path)["SeqGAN"].cells["nll_test"].p_value
    store(tmp_path, "one-seed", 0, {"nll_test": 8})
    store_seeds(tmp_path, "wider", {"nll_test": [8, 9, 10]}, conditions={"width": 64})
    assert rows(tmp_path)["SeqGAN"].cells["nll_test"].p_value == alone


def test_rows_with_another_signature_are_not_tested(tmp_path):
    store_seeds(tmp_path, "mle", {"nll_test": [9, 9, 9]})
    store_seeds(tmp_path, "seqgan", {"nll_test": [1, 1.01, 1.02]}, version=2)
    assert rows(tmp_path)["SeqGAN"].cells["nll_test"].p_value is None


def test_gain_is_over_the_selected_baseline_of_the_same_seed(tmp_path):
    for seed, shift in enumerate([0, 1, 2]):
        selected, final = (
            frontier([10, 8], [7 + shift + worse, 9 + shift + worse]) for worse in (0, 1 + seed / 99)
        )
        store(tmp_path, "mle", seed, frontiers={"selected": selected, "final": final}, **GAIN)
        worse = 0.5 + seed / 100
        own = frontier([10, 8], [7 + shift + worse, 9 + shift + worse])
        store(tmp_path, "seqgan", seed, frontiers={"final": own}, **GAIN)
    store(tmp_path, "seqgan", 3, frontiers={"final": own}, **GAIN)
    store(tmp_path, "oracle", frontiers={"final": frontier([10, 8], [3, 5])}, **GAIN)
    table = rows(tmp_path)
    gain = table["SeqGAN"].cells["frontier_gain"]
    assert gain.values == pytest.approx({0: -0.5, 1: -0.51, 2: -0.52})
    assert table["SeqGAN"].verdict == "undecided"  # it lies between the baseline's two checkpoints
    assert table["MLE"].mean("frontier_gain") < -1
    assert table["Oracle"].mean("frontier_gain") == pytest.approx(5)
    assert rows(tmp_path, "selected")["MLE"].mean("frontier_gain") == 0


@pytest.mark.parametrize(
    ("values", "collapsed"),
    [
        ({"bleu4": 0.6, "self_bleu4": 0.9}, True),
        ({"fluency": 20, "diversity": 0.1}, True),
        ({"bleu4": 0.6, "self_bleu4": 0.2}, False),
        ({"bleu4": 0.4, "self_bleu4": 0.9}, False),
    ],
)
def test_collapse_needs_better_quality_and_less_diversity(tmp_path, values, collapsed):
    store(tmp_path, "real", 0, {"bleu4": 0.5, "self_bleu4": 0.3, "fluency": 90, "diversity": 0.7})
    store(tmp_path, "seqgan", 0, values)
    assert rows(tmp_path)["SeqGAN"].collapsed is collapsed


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("metric", ["self_bleu3", "diversity", "distinct2"])
def test_more_samples_than_real_text_has_are_no_collapse(tmp_path, metric, seed):
    real, faithful = (corrupted(topical(n, 2 * seed + side), 0.3) for side, n in enumerate((100, 1000)))
    data = replace(dataset(size=42), validation=of(real))
    for label, samples, bleu in (
        ("real", real, 0.5),
        ("mle", faithful, 0.6),
        ("cot", faithful[:29] * 30, 0.6),
    ):
        measured = compute([metric], inputs_of(samples, data)) | scores({"bleu4": bleu})
        store(tmp_path, label, scores={"final": measured})
    assert [row.collapsed for row in rows(tmp_path).values()] == [False, False, True]


def test_a_collapsed_row_is_never_called_better(tmp_path):
    store(tmp_path, "oracle", 0, {"nll_oracle": 5.75})
    store_seeds(tmp_path, "mle", {"nll_oracle": [9, 9.1, 9.2]})
    store_seeds(tmp_path, "seqgan", {"nll_oracle": [4, 4.1, 4.21]})
    row = rows(tmp_path)["SeqGAN"]
    assert row.collapsed
    assert row.cells["nll_oracle"].p_value < 0.001
    assert row.cells["nll_oracle"].verdict == 0


def test_a_starred_row_holds_only_scores_at_its_temperature(tmp_path):
    store(
        tmp_path,
        "cot",
        0,
        {"bleu4": 0.2, "nll_test": 4},
        conservative_scores={"final": scores({"bleu4": 0.5})},
    )
    table = rows(tmp_path)
    assert table["CoT"].mean("bleu4") == 0.2
    assert {metric: cell.mean for metric, cell in table["CoT*"].cells.items()} == {"bleu4": 0.5}
