import csv
import doctest
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.metrics.cases import METRICS
from textgan_bench import InputError, score

TRAIN = ["a dog runs.", "a cat sleeps.", "the dog sleeps."]
TEST = ["A dog sleeps.", "the cat runs."]
SAMPLES = ["a dog sleeps .", "", "a dog runs ."]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in {"train": TRAIN, "test": TEST, "samples": SAMPLES}.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return ["score", "samples.txt", "--test", "test.txt", "--train", "train.txt"]


@pytest.mark.parametrize("name", ["mle", "seq", "leakgan"])
def test_meets_the_reference_values(cli, shared, name):
    folder = shared / "reference" / "metrics"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))[name]
    references = ["--test", folder / "test.txt", "--train", folder / "train.txt"]
    outcome = cli(
        "score", folder / f"{name}.txt", *references, "--tokenizer", "whitespace", "--format", "json"
    )
    scores = json.loads(outcome.out)
    assert scores["fluency"] == pytest.approx(expected["kn3_perplexity_including_oovs"], rel=1e-5)
    exact = {id: value for id, value in expected.items() if not id.startswith("kn3")}
    assert len(exact) == 13
    assert {id: scores[id] for id in exact} == pytest.approx(exact, abs=1e-12)


def test_files_lists_and_the_command_agree(cli, files):
    scores = score(SAMPLES, test=TEST, train=TRAIN)
    assert scores == score("samples.txt", test="test.txt", train="train.txt")
    assert scores["copy_rate"] == scores["empty_rate"] == 1 / 3
    assert scores.items() <= json.loads(cli(*files, "--format", "json").out).items()
    rows = csv.DictReader(cli(*files, "--format", "csv").out.splitlines())
    assert {row["metric"]: float(row["value"]) for row in rows} == scores


@pytest.mark.parametrize("form", ["rich", "markdown", "latex"])
def test_tables_show_the_value_and_its_signature(cli, files, form):
    out = cli(*files, "--metric", "copy_rate", "--format", form).out
    assert "0.3333" in out
    assert "copy_rate|n:3|" in out


def test_both_sides_go_through_one_tokenizer():
    assert score(["A DOG sleeps ."], test=TEST, metrics="bleu4") == {"bleu4": 1}
    assert score(["A DOG sleeps ."], test=TEST, metrics="bleu4", tokenizer="whitespace")["bleu4"] < 0.5


def test_defaults_leave_out_what_needs_training_text():
    assert None not in score(SAMPLES, test=TEST).values()


def test_an_undefined_metric_is_null_with_a_reason(cli, files):
    outcome = cli(*files, "--metric", "nll_oracle", "--format", "json")
    assert (outcome.code, json.loads(outcome.out)["nll_oracle"]) == (0, None)
    assert "has no oracle" in outcome.err


def test_a_suite_scores_every_sample(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(f"we saw {i % 7} and {i % 9} ." for i in range(63)), encoding="utf-8")
    samples = ["we saw"] * 1500 + [""] * 500
    scores = score(samples, suite=corpus, budget="smoke", metrics=["empty_rate", "repeat_rate", "ewmd_train"])
    assert (scores["empty_rate"], scores["repeat_rate"]) == (0.25, 0.999)
    assert scores["ewmd_train"] > 0


def test_token_ids_on_the_synthetic_test(tmp_path):
    suite = tmp_path / "few.yaml"
    suite.write_text("extends: synthetic\ndata: {sentences: 64}\n", encoding="utf-8")
    samples = [" ".join(map(str, range(1, 21))), " ".join(["0"] * 20)]
    nll = score(samples, suite=suite, device="cpu")["nll_oracle"]
    assert nll == pytest.approx((11.86507 + 13.97423) / 2, abs=1e-4)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([], "--suite or --test"),
        (["--suite", "synthetic", "--test", "test.txt"], "either --suite"),
        (["--test", "absent.txt"], "absent.txt"),
        (["--test", "test.txt", "--metric", "blue4"], "Did you mean 'bleu4'"),
        (["--test", "test.txt", "--metric", "nll_test"], "needs the model"),
        (["--test", "test.txt", "--metric", "parameters"], "needs the model"),
        (["--test", "test.txt", "--metric", "novelty"], "--train"),
        (["--test", "test.txt", "--device", "abacus"], "abacus"),
    ],
)
def test_wrong_input_gets_one_message(cli, files, arguments, cause):
    outcome = cli("score", "samples.txt", *arguments)
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert cause in outcome.err


def test_a_mistyped_budget_is_refused():
    with pytest.raises(InputError, match="Did you mean 'quick'"):
        score(SAMPLES, test=TEST, budget="quik")


def test_torch_stays_unloaded(files):
    code = f"""
import os, sys
from textgan_bench import score
from textgan_bench.cli.app import build_app
build_app()({files}, standalone_mode=False)
assert score("samples.txt", test="test.txt", train="train.txt", metrics="wmd")["wmd"] > 0
assert "torch" not in sys.modules and "POT_BACKEND_DISABLE_PYTORCH" not in os.environ
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_manual_names_every_metric_and_its_example_runs():
    page = Path(__file__).parents[2] / "docs" / "metrics.md"
    text = page.read_text(encoding="utf-8")
    assert [id for id in METRICS if f"`{id.rstrip('12345')}" not in text] == []
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert (failed, attempted) == (0, 3)
