import json
import sys
from pathlib import Path

import pytest
import yaml

from tests.plugin_files import write_method, write_suite
from textgan_bench.core.suite import load_suite
from textgan_bench.planning.plan import plan
from textgan_bench.results.store import read_records

pytest.importorskip("optuna")

# Each training notes its smoothing. The corpus has few words, so 1 is far better than 1000 or 5000.
NOTED = """
    search_space = {"smoothing": [5000.0, 1.0, 1000.0]}

    class Settings(Base.Settings):
        smoothing: float = 5000.0

    def fit(self, data, run):
        for _ in run.phase("count", 1):
            with open(f"{self.name}.log", "a") as file:
                print(self.settings.smoothing, file=file)
            super().fit(data, run)
"""
RANGED = NOTED.replace("[5000.0, 1.0, 1000.0]", "Range(0.1, 3000.0, log=True)")  # the default lies outside


@pytest.fixture
def tune(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    write_suite(tmp_path)

    def call(trials, *methods, options=(), suite="tiny.yaml"):
        named = [part for method in methods for part in ("--method", method)]
        return cli("tune", suite, "--budget", "smoke", "--trials", trials, *named, *options)

    return call


def trainings(name):
    return [float(line) for line in Path(f"{name}.log").read_text().split()]


def settings(file="tiny-tuned.yaml"):
    return {job.label: job.settings for job in plan(load_suite(file), "smoke")}


@pytest.mark.parametrize("objective", ["ms_jaccard", "reverse_ppl", "nll_validation"])
def test_the_known_best_choice_wins(tune, objective):
    write_method("counts.py", NOTED)
    assert tune(8, "counts.py", options=["--objective", objective]).code == 0
    assert sorted(trainings("counts")) == [1, 1000, 5000]
    assert settings()["counts"].smoothing == 1


def test_every_method_gets_the_same_trials_and_starts_from_its_defaults(tune):
    write_method("one.py", RANGED)
    write_method("two.py", RANGED)
    write_method("plain.py")
    outcome = tune(4, "one.py", "two.py", "plain.py")
    assert outcome.code == 0
    for name in ("one", "two"):
        first, *rest = trainings(name)
        assert first == 5000 and len(set(rest)) == 3 and all(0.1 <= value <= 3000 for value in rest)
    assert "plain has nothing to search" in outcome.err
    assert list(settings()) == ["one", "two", "plain"]


def test_a_resumed_search_repeats_no_trial_and_ends_as_an_unbroken_one(tune):
    stop = """
    def table(self, temperature):
        import os
        if os.path.exists("stop") and len(open("counts.log").readlines()) == 7:
            raise KeyboardInterrupt
        return super().table(temperature)
    """
    write_method("counts.py", RANGED + stop)
    tune(3, "counts.py")
    Path("stop").touch()
    assert tune(8, "counts.py").code == 130
    Path("stop").unlink()
    assert tune(8, "counts.py").code == 0
    resumed = trainings("counts")
    assert resumed.pop(6) == resumed[6]  # the interrupted trial alone was begun twice

    Path("counts.log").unlink()
    tune(8, "counts.py", options=["--results", "elsewhere", "-o", "unbroken.yaml"])
    assert trainings("counts") == resumed
    assert settings("unbroken.yaml") == settings()


def test_validation_data_decides_and_test_data_does_not(tune):
    write_method("counts.py", RANGED)
    options = ["--objective", "nll_validation"]
    before = tune(3, "counts.py", options=options).out
    strange = "text,mood\n" + "slow slow warm warm cast,bad\n" * 30
    Path("test.csv").write_text(strange)
    assert tune(3, "counts.py", options=options).out == before
    Path("validation.csv").write_text(strange)
    assert tune(3, "counts.py", options=options).out != before


def test_the_final_checkpoint_is_judged_and_not_the_start(tune):
    write_method(
        "spoiler.py",
        """
        search_space = {"harm": [10_000, 0]}

        class Settings(Base.Settings):
            harm: int = 10_000

        def fit(self, data, run):
            super().fit(data, run)
            for _ in run.phase("harm", 1):
                self.counts[1] += self.settings.harm
        """,
    )
    tune(5, "spoiler.py", options=["--objective", "nll_validation"])
    assert settings()["spoiler"].harm == 0


def test_a_gan_starts_from_the_tuned_baseline_and_no_trial_is_in_a_table(tune, cli, tmp_path):
    write_suite(tmp_path, "settings: {all: {pretrain_rate: 1.0e-6}}")  # any trial beats this
    assert tune(2, "seqgan", options=["--objective", "nll_validation"]).code == 0
    assert read_records(tmp_path / "results") == {}
    assert "no runs" in cli("list", "runs").err
    trained = [path.parent.name for path in (tmp_path / "results").rglob("training.json")]
    assert sorted(name.partition("-")[0] for name in trained) == ["mle", "mle", "seqgan", "seqgan"]

    assert cli("run", "tiny-tuned.yaml", "--budget", "smoke").code == 0
    records = {record.label: record for record in read_records(tmp_path / "results").values()}
    assert records["seqgan"].settings["pretrain_rate"] == records["mle"].settings["pretrain_rate"] > 1e-4
    assert records["seqgan"].training.curves[0].values == records["mle"].training.curves[0].values
    table = json.loads(cli("table", "--suite", "tiny-tuned.yaml", "--format", "json").out)
    assert {row["method"] for row in table if row["source"] == "run"} == {"real", "mle", "seqgan"}


def test_a_row_keeps_the_settings_that_define_it(tune, tmp_path):
    write_method("counts.py", RANGED)
    write_suite(
        tmp_path, "methods: [counts.py, {method: counts.py, label: flat, settings: {smoothing: 4000}}]"
    )
    assert tune(3, options=["-o", "out/best.yaml", "--objective", "nll_validation"]).code == 0
    tuned = settings("out/best.yaml")
    assert tuned["flat"].smoothing == 4000 and tuned["counts"].smoothing < 3000


def test_a_corpus_file_and_its_options_reach_the_written_suite(tune):
    write_method("counts.py", RANGED)
    assert tune(1, "counts.py", suite="train.csv", options=["--column", "text"]).code == 0
    assert yaml.safe_load(Path("train-tuned.yaml").read_text())["data"] == {
        "train": "train.csv",
        "column": "text",
    }


def test_failed_trials_count_and_a_method_with_no_other_gives_exit_code_1(tune):
    failing = """
    def sample(self, n, temperature=1.0):
        assert self.settings.smoothing {}, "no luck"
        return super().sample(n, temperature)
    """
    write_method("sometimes.py", RANGED + failing.format("< 5000"))
    write_method("always.py", RANGED + failing.format("< 0"))
    outcome = tune(2, "sometimes.py", "always.py")
    assert outcome.code == 1 and "no luck" in outcome.out
    assert len(trainings("always")) == len(trainings("sometimes")) == 2
    assert settings()["always"].smoothing == 5000 > settings()["sometimes"].smoothing


def test_a_search_that_tells_nothing_apart_says_so(tune):
    write_method(
        "counts.py", RANGED + "\n    def table(self, temperature): return self.counts.log_softmax(0)"
    )
    assert "Every trial of counts scored the same" in tune(3, "counts.py").err
    assert settings()["counts"].smoothing == 5000


def test_an_edited_output_is_never_replaced(tune):
    write_method("counts.py", RANGED)
    tune(1, "counts.py")
    edited = Path("tiny-tuned.yaml").read_text() + "seeds: 5\n"
    Path("tiny-tuned.yaml").write_text(edited)
    outcome = tune(2, "counts.py")
    assert outcome.code == 2 and "already there" in outcome.err
    assert Path("tiny-tuned.yaml").read_text() == edited and len(trainings("counts")) == 1


@pytest.mark.parametrize(
    ("body", "options", "message"),
    [
        ('search_space = {"smothing": Range(1, 2)}', [], "Did you mean 'smoothing'"),
        ('search_space = {"smoothing": Range(-1.0, 2.0)}', [], "smoothing cannot be -1.0"),
        ('search_space = {"smoothing": Range(2.0, 1.0)}', [], "search space of counts, smoothing"),
        ('search_space = {"smoothing": (1, 2)}', [], "a Range or a list"),
        ("log_prob = Method.log_prob", ["--objective", "nll_validation"], "has no likelihood"),
        ("", ["-o", "out/tiny.yaml"], "would share results"),
        ("", ["-o", "tuned.txt"], "ends in .yaml"),
    ],
)
def test_wrong_input_is_refused_before_any_trial(tune, body, options, message):
    write_method("counts.py", body)
    outcome = tune(2, "counts.py", options=options)
    assert outcome.code == 2 and message in outcome.err
    assert not list(Path().rglob("training.json"))


def test_a_missing_extra_says_how_to_install_it(tune, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    outcome = tune(2, "mle")
    assert outcome.code == 2 and "textgan-bench[tune]" in outcome.err
