"""The default table, what its options add, and the command that it suggests."""

import json
import re
import shlex
from pathlib import Path

import pytest
from rich.cells import cell_len

from tests.report.conftest import training
from tests.results.records import store
from tests.results.test_verdicts import STEADY, store_gains
from tests.workshop import RUN, edit
from textgan_bench.core.score import Curve, Training
from textgan_bench.results import selection

SHIPPED = selection.REFERENCE
EIGHT = "mle seqgan sentigan maskgan delibmle delibgan-1 delibgan-2 cot"


@pytest.mark.parametrize("suite", ["sstb", "coco", "synthetic"])
def test_eight_methods_take_one_block_of_100_columns_and_25_lines(cli, monkeypatch, suite):
    monkeypatch.setattr(selection, "REFERENCE", SHIPPED)
    monkeypatch.delenv("COLUMNS")
    lines = cli(
        "table", "--suite", suite, "--budget", "quick", *(f"--method={one}" for one in EIGHT.split())
    ).out.splitlines()
    assert 12 < len(lines) <= 25 and max(map(cell_len, lines)) <= 100
    assert sum(line.startswith("Method") for line in lines) == 1
    assert not any("JSD" in line for line in lines)


def test_options_choose_rows_and_columns(synthetic, cli):
    def table(*options):
        return cli("table", "--suite", "synthetic", *options).out

    assert "nll_test|v:1" in table("--details") and "nll_test|v:1" not in table()
    chosen = table("--method", "cot", "--metric", "nll_test")
    assert "SeqGAN" not in chosen and "NLL oracle" not in chosen and "7.575" in chosen
    entries = json.loads(table("--method", "cot", "--metric", "nll_test", "--format", "json"))
    assert [(one["method"], one["verdict"]) for one in entries] == [
        ("oracle", None),
        ("mle", None),
        ("cot", "better"),
    ]
    assert table("--format", "json") == table("--format", "json", "--details")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--method cott", "'cot'"),
        ("--metric nll_tset", "'nll_test'"),
        ("--metric nll_test --style cot", "own columns"),
    ],
)
def test_a_wrong_choice_is_refused(synthetic, cli, options, cause):
    outcome = cli("table", "--suite", "synthetic", *options.split())
    assert (outcome.code, outcome.out) == (2, "") and cause in outcome.err


@pytest.mark.parametrize("style", ["full", "delibgan"])
def test_only_a_better_row_is_bold_or_marked_better(results, cli, style):
    store(results, "oracle", 0, {"nll_oracle": 5}, minute=-1)
    store_gains(results, "mle", [0, 0, 0], {"nll_oracle": 9}, conditions={"width": 32})
    store_gains(results, "seqgan", [0, 0, 0], {"nll_oracle": 8})
    store_gains(results, "sentigan", STEADY, {"nll_oracle": 3})
    store_gains(results, "maskgan", STEADY, {"nll_oracle": 6}, conditions={"width": 64})
    text = cli("table", "--suite", "synthetic", "--style", style, "--format", "markdown").out
    rivals = [line for line in text.splitlines() if line.startswith("|") and "gan" in line.lower()]
    assert len(rivals) == 3 and not any("**" in line or "▲" in line for line in rivals)
    assert "Broken: sentigan" in text and "width=64" in text


@pytest.mark.parametrize("options", [[], ["--details"]])
def test_latex_is_one_float_with_a_caption_and_a_label(synthetic, cli, options):
    text = cli("table", "--suite", "synthetic", "--format", "latex", *options).out
    assert [
        text.count(part) for part in (r"\begin{table}", r"\caption{", r"\label{tab:synthetic-quick-final")
    ] == [1] * 3
    assert "CoT beats MLE" in text and "textgan-bench" not in text


def test_the_report_and_the_terminal_share_one_verdict(synthetic, cli, tmp_path):
    idle = Curve(phase="adversarial", steps=[0], seconds=[0], values={"discriminator_auc": [0.52]})
    store_gains(synthetic, "idle", [0.2, -0.2, 0], training=Training(curves=[*training().curves, idle]))
    cli("report", "--suite", "synthetic", "-o", tmp_path / "report.html")
    section = (tmp_path / "report.html").read_text("utf-8").split('id="verdict"')[1].split("</section>")[0]
    sentences = re.findall("<(?:p|li)>(.*?)</", section)
    printed = " ".join(cli("table", "--suite", "synthetic").out.split())
    assert len(sentences) == 3 and all(sentence in printed for sentence in sentences)
    assert "nothing about adversarial training" in sentences[-1]


def test_the_suggested_command_adds_seeds_to_the_same_runs(workshop, cli):
    edit("tiny.yaml", "methods: [unigram.py]", "methods: []\nbaseline: unigram\ncriterion: nll_test")
    edit("tiny.yaml", ", tokenizer: whitespace", "")
    Path("corpus.txt").write_text("".join(f"a{n * 5 % 11} a{n % 7} a{n % 13}\n" for n in range(105)))
    options = [
        "--method",
        "./unigram.py",
        "--set",
        "all.steps=3",
        "--tokenizer",
        "whitespace",
        "--results",
        "my runs",
    ]
    printed = cli(*RUN, *options).out
    command = shlex.split(re.search(r"textgan-bench (run(.*\\\n)*.*)", printed)[1].replace("\\\n", ""))
    assert cli(*command, "--device", "cpu").code == 0
    entries = json.loads(
        cli("table", "--suite", "tiny.yaml", "--results", "my runs", "--all", "--format", "json").out
    )
    runs = {(one["method"], one["seeds"], one["earlier"]) for one in entries if one["metric"] == "nll_test"}
    assert runs == {("real", 0, False), ("unigram", 3, False), ("follower", 3, False), ("loner", 3, False)}


def test_a_criterion_must_rank_models(workshop, cli):
    edit("tiny.yaml", "methods:", "criterion: train_seconds\nmethods:")
    outcome = cli(*RUN)
    assert outcome.code == 2 and "criterion: train_seconds does not rank models" in outcome.err
