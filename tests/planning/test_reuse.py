"""What is stored is used again, and never when it is stale."""

from pathlib import Path

import pytest
import torch

import textgan_bench
from tests.workshop import LABELS, ONCE_EACH, RUN, edit, folder_of, numbers, run, steps
from textgan_bench.evaluation import checkpoints as scoring

pytestmark = pytest.mark.usefixtures("workshop")


def test_a_second_run_loads_no_model(monkeypatch):
    first = run()
    assert steps() == ONCE_EACH
    monkeypatch.setattr(scoring, "load_method", None)
    second = run()
    assert steps() == {}
    for before, after in zip(first, second, strict=True):
        assert after.requested > before.requested
        assert after.model_dump(exclude={"requested"}) == before.model_dump(exclude={"requested"})


def test_numbers_follow_the_seed_and_not_what_ran_before(undisturbed):
    run(methods=["mle"])
    torch.manual_seed(7)
    run(seeds=2)
    found = numbers()
    assert {key: found[key] for key in undisturbed} == undisturbed
    assert all(found[label, 1][0] != found[label, 0][0] for label in LABELS)


@pytest.mark.parametrize("threads", [1, 5])
def test_training_takes_two_threads_whatever_the_machine_offers(threads):
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        run()
        assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert {line.split()[2] for line in Path("steps.log").read_text().splitlines()} == {"2"}


@pytest.mark.parametrize("change", [("unigram.py", "0.1 *", "0.2 *"), ("corpus.txt", "a1 b1", "a2 b1")])
def test_an_edit_trains_again_and_undoing_it_does_not(change):
    file, old, new = change
    original = Path(file).read_text()
    first = run()
    steps()
    edit(file, old, new)
    assert run()[1].scores != first[1].scores
    assert steps() == ONCE_EACH
    Path(file).write_text(original)
    assert run()[1].scores == first[1].scores
    assert steps() == {}


def test_a_comment_trains_nothing():
    run(), steps()
    edit("unigram.py", "import time\n", "import time  # to wait\n")
    run()
    assert steps() == {}


def test_new_metrics_and_sample_counts_are_scored_from_the_weights():
    run(), steps()
    edit("tiny.yaml", "distinct1]", "distinct1, bleu2, frontier_gain]\nevaluation: {samples: 30}")
    assert {state for _, _, state in run(dry_run=True)} == {"to score"}
    run()
    assert steps() == {}
    assert {state for _, _, state in run(dry_run=True)} == {"stored"}
    assert len((folder_of("loner") / "samples.txt").read_text().splitlines()) == 30
    run(results="fresh")
    assert numbers() == numbers("fresh")


def test_a_dry_run_lists_each_state_and_stores_nothing(cli):
    assert cli(*RUN, "--dry-run").out.count("to train") == 3
    assert not Path("results").exists()
    Path("checkpoints").touch()
    Path("follower.3").write_text("interrupt")
    assert cli(*RUN).code == 130
    steps()
    outcome = cli(*RUN, "--dry-run")
    assert (
        outcome.out == "unigram   seed 0  stored\nfollower  seed 0  to resume\nloner     seed 0  to train\n"
    )
    assert (outcome.code, steps()) == (0, {})


def test_the_estimate_comes_from_the_budget_the_suite_or_stored_runs(cli):
    def notes(*more):
        return cli("run", "tiny.yaml", "--device", "cpu", "--dry-run", *more).err

    assert "quick budget (the default" in notes()
    assert "roughly 8 minutes, going by the budget's" in notes()
    assert "No stored run shows" in notes("--budget", "paper")
    edit("tiny.yaml", "methods:", "budgets: {paper: {minutes: {cpu: 40}}}\nmethods:")
    assert "roughly 6 hours" in notes("--budget", "paper")

    for record in run()[1:]:
        assert record.training.evaluation_seconds > 0 and record.scoring_seconds > 0
        record.training.train_seconds, record.training.evaluation_seconds, record.scoring_seconds = (
            600,
            60,
            120,
        )
        (folder_of(record.label) / "record.json").write_text(record.model_dump_json())
    assert "roughly 39 minutes, going by stored runs." in notes("--budget", "smoke", "--seeds", "2")

    for record in run()[1:]:  # a run that --set has shortened is no guide
        record.settings, record.overrides = {"steps": 1}, {"steps": 1}
        (folder_of(record.label) / "record.json").write_text(record.model_dump_json())
    assert "going by the budget's" in notes("--budget", "smoke", "--seeds", "2")


def test_tensorboard_has_the_curves_of_a_run_that_is_still_under_way():
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    Path("unigram.3").write_text("interrupt")
    with pytest.raises(KeyboardInterrupt):
        run(tensorboard=True)
    logged = events.EventAccumulator(str(folder_of("unigram"))).Reload()
    assert [event.step for event in logged.Scalars("unigram/nll_validation")] == [0]


def test_a_suite_may_drop_a_row_that_the_extended_one_has_settings_for(cli):
    Path("base.yaml").write_text(
        "extends: tiny.yaml\nmethods: [mle, {method: mle, label: wide}]\nsettings: {wide: {width: 9}}\n"
    )
    Path("tiny.yaml").write_text("extends: text\ndata: {train: corpus.txt}\n")
    Path("fewer.yaml").write_text("extends: base.yaml\nmethods: [mle]\n")
    outcome = cli("run", "fewer.yaml", "--dry-run")
    assert outcome.code == 0 and outcome.out.split()[0] == "mle" and "wide" not in outcome.out


def test_one_recipe_is_trained_once_whatever_the_suite_or_label():
    first = run()
    steps()
    Path("other.yaml").write_text("extends: tiny.yaml\nmetrics: [nll_test, bleu2]\n")
    assert {state for *_, state in textgan_bench.run("other.yaml", budget="smoke", dry_run=True)} == {
        "to score"
    }
    second = textgan_bench.run("other.yaml", budget="smoke")
    assert steps() == {}
    for before, after in zip(first[1:], second[1:], strict=True):
        assert after.training == before.training and after.suite == "other"
        assert after.scores["final"]["nll_test"] == before.scores["final"]["nll_test"]
        assert "distinct1" not in after.scores["final"]


def test_a_method_that_does_not_declare_its_stage_still_shares_it():
    edit("unigram.py", "    starts_from = (Unigram,)\n", "")
    _, unigram, follower, _ = run()
    assert steps() == ONCE_EACH
    assert follower.training.stages == {"unigram": unigram.recipe}
