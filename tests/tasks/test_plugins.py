"""A user's own task and metric, from `new` to the table."""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import textgan_bench
from tests.workshop import edit
from textgan_bench import Vocabulary
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import open_task

pytestmark = pytest.mark.usefixtures("plugin_folder")


@pytest.fixture
def templates(cli):
    assert cli("new", "task", "chain").code == cli("new", "metric", "usage").code == 0
    Path("mine.yaml").write_text(
        "extends: common\ndata: {source: ./chain.py, sentences: 300}\nmethods: [mle]\n"
        "metrics: [nll_oracle, ./usage.py, frontier_gain]\n"
    )


def run(suite="mine.yaml", **options):
    return textgan_bench.run(suite, ["mle"], budget="smoke", **options)


def test_the_templates_are_short(templates):
    assert len(Path("chain.py").read_text().splitlines()) < 50
    assert len(Path("usage.py").read_text().splitlines()) < 25


def test_the_first_row_has_the_chains_exact_entropy(templates):
    edit("chain.py", "size=50, length=12", "size=3, length=3")
    edit("mine.yaml", "methods:", "evaluation: {samples: 20000}\nmethods:")
    task = open_task(load_suite("mine.yaml"))
    assert task.vocabulary == Vocabulary.of_numbers(3, 3)
    log_p = task.log_prob(np.array(list(product(range(3), repeat=3))), 1.0).sum(1)
    assert np.exp(log_p).sum() == pytest.approx(1)
    oracle, mle = run()
    assert oracle.scores["final"]["nll_oracle"].value == pytest.approx(-np.exp(log_p) @ log_p / 3, abs=0.015)
    assert mle.frontiers["final"].quality_metric == "nll_oracle"


def test_a_tasks_file_is_a_suite_and_a_metrics_file_a_column(templates, cli):
    outcome = cli("run", "./chain.py", "--budget", "smoke", "--method", "mle", "--metric", "./usage.py")
    assert outcome.code == 0 and "usage ↑" in outcome.out
    assert "nll_oracle|" in cli("table", "--suite", "./chain.py", "--details").out
    samples = cli("sample", "--suite", "./chain.py", "--method", "mle", "-n", 100).out
    Path("samples.txt").write_text(samples)
    scores = textgan_bench.score("samples.txt", suite="chain.py", metrics=["nll_oracle", "usage.py"])
    stored = textgan_bench.load_results("chain.py").query("method == 'mle'").set_index("metric")["mean"]
    assert scores == pytest.approx({name: stored[name] for name in scores})


def test_a_table_describes_a_metric_whose_file_is_gone(templates):
    run()
    for file in ("chain.py", "usage.py", "mine.yaml"):
        Path(file).unlink()
    command = [sys.executable, "-m", "textgan_bench", "table", "--suite", "mine"]
    assert "usage ↑" in subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def test_an_edited_metric_is_scored_again_and_nothing_is_trained(templates):
    before = run()[1]
    edit("usage.py", "/ len(real)", "/ len(real) / 2")
    after = run()[1]
    assert after.training == before.training
    assert after.scores["final"]["usage"].value == before.scores["final"]["usage"].value / 2


def test_an_edit_to_an_oracle_that_keeps_its_data_still_counts(templates):
    before = run()[0]
    edit("chain.py", "[previous, tokens]", "[previous, tokens] * 2")
    assert run()[0].scores["final"]["nll_oracle"].value == 2 * before.scores["final"]["nll_oracle"].value


def test_workers_find_both(templates, cli):
    assert cli("run", "mine.yaml", "--budget", "smoke", "--seeds", 2, "--jobs", 2).code == 0
    entries = json.loads(cli("table", "--suite", "mine.yaml", "--format", "json").out)
    assert [one["seeds"] for one in entries if (one["method"], one["metric"]) == ("mle", "usage")] == [2]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("mine.yaml", "./chain.py", "orakle", "Did you mean 'oracle'?"),
        ("mine.yaml", "./chain.py", "./usage.py", "holds no task"),
        ("mine.yaml", "sentences", "sentence", "Did you mean 'sentences'?"),
        ("usage.py", '"higher"', '"up"', "better cannot be 'up'"),
        ("usage.py", '("samples", "test")', '("samples")', "must be a tuple"),
        ("usage.py", 'name = "usage"', 'name = "bleu4"', "Two metrics are named 'bleu4'"),
    ],
)
def test_a_slip_is_named_before_anything_is_trained(templates, cli, file, old, new, message):
    edit(file, old, new)
    outcome = cli("run", "mine.yaml", "--budget", "smoke")
    assert outcome.code == 2 and message in outcome.err and not Path("results").exists()


WALKS = """
from textgan_bench import Dataset, Sentences, Settings, Task, Vocabulary

class Walks(Task):
    name, frontier = "walks", ("bleu2", "self_bleu2")

    class Settings(Settings):
        longest: int = 8

    def load(self):
        split = Sentences.from_lists([[2, 3, 4, 2, 3][: 1 + n % 5] for n in range(40)])
        return Dataset.of(Vocabulary.of_words("abc", self.settings.longest), split, split, split)
"""


def test_a_setting_that_changes_only_the_vocabulary_changes_the_digest():
    Path("walks.py").write_text(WALKS)
    digests = [open_task(load_suite("walks.py", longest=n)).dataset.digest for n in (8, 4, 8)]
    assert digests[0] == digests[2] != digests[1]


def test_a_task_that_names_no_metrics_shows_its_frontiers():
    Path("walks.py").write_text(WALKS)
    assert [one.name for one in open_task(load_suite("walks.py")).columns()[:2]] == ["bleu2", "self_bleu2"]


def test_an_oracles_samples_may_have_markers(templates):
    edit("chain.py", "of_numbers(size=50, length=12)", "of_words(['a', 'EOS'], 4)")
    task = open_task(load_suite("chain.py", sentences=10))
    read, _ = task.read_samples(["<s> a EOS a </s> <pad>", "a <end> a"], task.dataset)
    assert list(read) == [[2, 3, 2], [2]]


LETTERS = """
from textgan_bench import CorpusTask

class Letters(CorpusTask):
    name = "letters"

    class Settings(CorpusTask.Settings):
        tokenizer: str = "char"
        extra: int = 1
"""


def test_a_corpus_task_may_add_settings_and_change_defaults():
    Path("letters.py").write_text(LETTERS)
    Path("train.txt").write_text("".join(f"line {n % 7} of the {n % 5} lines\n" for n in range(70)))
    task = open_task(load_suite("letters.py", train="train.txt", extra=2))
    assert (task.settings.extra, task.dataset.tokenizer, task.fetch()) == (2, "char", [Path("train.txt")])


def test_python_takes_a_metric_as_a_path_or_a_class(templates):
    class Length(textgan_bench.Metric):
        name = "length"

        def measure(self, inputs):
            return inputs.samples().lengths.mean()

    assert textgan_bench.score(["a b"], test=["a c"], metrics=Length) == {"length": 2}
    assert textgan_bench.score(["a b"], test=["a c"], metrics=[Path("usage.py")]) == {"usage": 0.5}
    assert run(metrics=Length)[1].scores["final"]["length"].value == 12
