"""Each slip gets one message that names it, and exit code 2, before anything is stored."""

from pathlib import Path

import pytest

from tests.workshop import RUN, edit

pytestmark = pytest.mark.usefixtures("workshop")


def refused(outcome, cause):
    assert (outcome.code, outcome.out) == (2, "")
    assert outcome.err.startswith("Error: ") and outcome.err.count("\n") == 1 and cause in outcome.err
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--method seqgn", "Did you mean 'seqgan'"),
        ("--method absent.py", "no file absent.py"),
        ("--set loner.step=3", "Did you mean 'steps'"),
        ("--set all.step=3", "Did you mean 'steps'"),
        ("--set lonr.steps=3", "Did you mean 'loner'"),
        ("--set loner.steps=many", "'many'"),
        ("--set loner.steps=[", "cannot be read"),
        ("--set loner.steps", "METHOD.KEY=VALUE"),
        ("--set steps=3", "name the method"),
        ("--seeds 0", "seeds"),
        ("--jobs 0", "jobs"),
        ("--shard 0/2", "I/N"),
        ("--shard 3/2", "I/N"),
        ("--shard half", "I/N"),
        ("--device gpu", "'gpu'"),
        ("--device cuda:99", "cuda:99"),
        ("--results corpus.txt/runs", "corpus.txt is a file"),
        ("--slurm time=30", "--launcher slurm"),
        ("--launcher slurm --slurm time=soon", "time=soon"),
        ("--launcher slurm --slurm array=1-3", "array"),
        ("--launcher slurm --device cuda:1", "cuda:1"),
        ("--launcher slurm", "--launcher slurm needs"),
    ],
)
def test_options(arguments, cause, cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    refused(cli(*RUN, *arguments.split()), cause)


def test_a_corpus_where_its_results_would_go(cli):
    refused(cli("run", "corpus.txt", "--results", "."), "corpus.txt is a file")


@pytest.mark.parametrize(
    ("suite", "cause"),
    [("synthetc", "Did you mean 'synthetic'"), ("absent.yaml", "no file absent.yaml"), (".", "is a folder")],
)
def test_suite_names(suite, cause, cli):
    refused(cli("run", suite), cause)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("methods:", "method:", "Did you mean 'methods'"),
        ("distinct1]", "distinct1", "YAML"),
        ("nll_test", "nll_tst", "Did you mean 'nll_test'"),
        ("extends: text", "extends: tiny.yaml", "extends itself"),
        ("corpus.txt", "absent.txt", "absent.txt"),
        ("methods:", "seeds: none\nmethods:", "seeds cannot be 'none'"),
        ("methods:", "evaluation: {sample: 3}\nmethods:", "Did you mean 'samples'"),
        ("methods:", "budgets: {quik: {}}\nmethods:", "quik"),
        ("[unigram.py]", "[{method: mle, label: real}]", "'real' cannot name"),
        ("[unigram.py]", "[mle, {method: cot, label: mle}]", "Two rows"),
    ],
)
def test_suite_files(old, new, cause, cli):
    edit("tiny.yaml", old, new)
    refused(cli(*RUN), cause)
