import csv
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from tests.metrics.cases import METRICS
from tests.report.conftest import HOSTILE
from tests.results.records import scores, store, store_seeds
from textgan_bench.core.score import Training
from textgan_bench.results.columns import RATINGS
from textgan_bench.results.published import load_papers


@pytest.fixture
def table(cli):
    def call(*options, suite="synthetic"):
        outcome = cli("table", "--suite", suite, *options)
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out) if "json" in options else outcome.out

    return call


@pytest.fixture
def crowded(results):
    for position in range(17):
        label = "professor-forcing-without-a-baseline" if position == 3 else f"method-{position}"
        columns = {
            metric: [position + 100.1, position + 100.25, 99]
            for metric in [name for name, one in METRICS.items() if one.measures not in ("cost", "both")][:14]
        }
        store_seeds(results, label, columns, position=position, baseline_label="method-0")


def names(markdown):
    return [line.split(" | ")[0][2:] for line in markdown.splitlines() if line.startswith("| ")][2:]


def test_golden_table(synthetic, table):
    assert table() == Path(__file__).with_name("golden_table.txt").read_text(encoding="utf-8")


def test_json_has_the_fixed_keys(synthetic, table):
    entries = {(entry["method"], entry["metric"]): entry for entry in table("--format", "json")}
    half = 4.302653 * 0.09 / 3**0.5
    expected = {"mean": 9.09, "low": 9.09 - half, "high": 9.09 + half, "seeds": 3}
    expected |= {"budget": "quick", "checkpoint": "final", "source": "run"}
    assert {key: entries["mle", "nll_oracle"][key] for key in expected} == pytest.approx(expected)
    assert [entries["oracle", "nll_test"][key] for key in ("mean", "low", "source")] == [5.75, None, "run"]
    assert [entries["mine", "nll_test"][key] for key in ("mean", "reason")] == [
        None,
        "the run failed: out of memory",
    ]


def test_the_checkpoint_is_chosen(results, table):
    store(results, "mle", scores={"final": scores({"nll_test": 9}), "selected": scores({"nll_test": 7})})
    assert [entry["mean"] for entry in table("--format", "json", "--checkpoint", "selected")] == [7]


def test_bold_passes_over_the_oracle_and_a_collapsed_row(synthetic, table):
    rows = [line.split(" | ") for line in table("--format", "markdown").splitlines() if line.startswith("| ")]
    assert [row[0] for row in rows if "**" in row[4]] == ["| CoT"]
    assert not any("**" in cell for row in rows if "SeqGAN" in row[0] for cell in row)


def test_many_columns_fit_a_terminal_with_every_number_whole(crowded, table):
    text = table("--details")
    assert max(map(cell_len, text.splitlines())) <= 80
    assert text.count("±") == 17 * 14 + 1
    assert text.count(" 99.8 ±1.7") == 14


def test_published_figures_are_labelled_apart(synthetic, table):
    entries = [entry for entry in table("--format", "json", "--published") if entry["source"] == "published"]
    figures = {
        entry["mean"]: entry
        for entry in entries
        if (entry["method"], entry["metric"]) == ("mle", "nll_oracle")
    }
    assert "CoT" in figures[9.08]["citation"]
    assert "DelibGAN" in figures[9.038]["citation"]
    ours, theirs = table("--published", "--format", "markdown").split("Published in the CoT paper")
    assert "8.19" in theirs
    assert "8.19" not in ours
    assert not any(entry["source"] == "published" for entry in table("--format", "json"))


def test_a_partial_suite_has_no_published_figures(results, cli):
    store(results, "mle", 0, {"fluency": 100}, suite="happydb-partial")
    outcome = cli("table", "--suite", "happydb-partial", "--published", "--style", "delibgan")
    assert "no published figures" in outcome.err
    assert "156.212" not in outcome.out


def test_published_tables_use_known_metrics_and_whole_rows():
    for paper in load_papers().values():
        for original in paper.tables:
            assert set(original.metrics) <= {*METRICS, *RATINGS}
            assert set(original.rows) <= set(paper.titles)
            assert {len(row) for row in original.rows.values()} == {len(original.metrics)}


def test_a_style_has_the_papers_rows_and_columns(synthetic, table):
    delibgan = table("--style", "delibgan", "--format", "markdown")
    assert names(delibgan) == ["Oracle", "MLE", "SeqGAN †"]
    assert "NLL test" not in delibgan
    assert "Not run: SentiGAN" in delibgan
    seqgan = next(
        line for line in table("--style", "cot", "--format", "markdown").splitlines() if "| SeqGAN" in line
    )
    assert seqgan.endswith("| – § |")


def test_cot_style_on_text_takes_starred_rows_for_bleu_alone(results, table):
    values, cooled = {"bleu2": 0.5, "ewmd_test": 1.5}, {"final": scores({"bleu2": 0.9})}
    store(results, "leakgan", 0, values, suite="coco", title="LeakGAN", conservative_scores=cooled)
    bleu, ewmd = table("--style", "cot", "--format", "markdown", suite="coco").split("Table 3")
    assert (names(bleu), names(ewmd)) == (["LeakGAN\\*"], ["LeakGAN"])
    assert "0.900" in bleu
    assert "temperature 2/3" in bleu


def test_reference_runs_stand_in_and_say_so(reference, cli):
    store(reference, "mle", 0, {"nll_test": 7})
    outcome = cli("table", "--suite", "synthetic")
    assert "reference runs" in outcome.out
    assert "no such runs" in outcome.err


def test_reference_runs_are_shown_beside_ours_and_never_pooled(results, reference, table):
    store(results, "mle", 0, {"nll_test": 9})
    store(reference, "mle", 1, {"nll_test": 7})
    store(reference, "mle", 1, {"nll_test": 5}, budget="paper")
    assert [entry["mean"] for entry in table("--format", "json")] == [9]
    both = table("--format", "json", "--reference")
    assert [(entry["source"], entry["mean"]) for entry in both] == [("run", 9), ("reference", 7)]
    assert "Reference runs, quick budget" in table("--reference")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--suite", "synthtic"], "Did you mean 'synthetic'"),
        (["--suite", "sstb"], "textgan-bench run sstb"),
        (["--suite", "synthetic", "--budget", "paper"], "only at: quick"),
        (["--suite", "synthetic", "--format", "pdf"], "pdf"),
    ],
)
def test_wrong_input_names_its_cause(synthetic, cli, options, cause):
    outcome = cli("table", *options)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


@pytest.mark.parametrize("form", ["rich", "markdown", "latex", "csv"])
@pytest.mark.parametrize("style", ["full", "cot"])
def test_a_suite_whose_only_run_failed_still_prints(results, table, form, style):
    store(results, "mle", error="out of memory", metrics=["nll_test"])
    assert "out of memory" in table("--format", form, "--style", style)


def test_names_stay_text_in_a_terminal(hostile, table):
    text = table()
    assert all(name in text for name in HOSTILE[:-1])
    assert "\x1b" not in text


def test_names_stay_text_in_markdown(hostile, table):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(table("--format", "markdown"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert set(HOSTILE[:-1]) <= {child.content for child in inline}


def test_names_stay_text_in_csv_and_numbers_stay_numbers(hostile, results, table):
    store(results, "cot", 0, {"nll_test": -1.5})
    rows = list(csv.DictReader(io.StringIO(table("--format", "csv"))))
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert "'=SUM(A1)" in {row["method"] for row in rows}
    assert [row["mean"] for row in rows if row["method"] == "cot"] == ["-1.5"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
@pytest.mark.parametrize("runs", ["synthetic", "hostile", "crowded"])
def test_latex_compiles_and_fits_the_page(request, runs, table, tmp_path):
    request.getfixturevalue(runs)
    body = table("--format", "latex") + "\n"
    body += table("--format", "latex", "--details", *["--published"] * (runs == "synthetic"))
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "table.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "table.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout
    assert "too large" not in done.stdout


def test_the_table_loads_no_heavy_library(synthetic):
    command = [sys.executable, "-X", "importtime", "-m", "textgan_bench", "table", "--suite", "synthetic"]
    done = subprocess.run([*command, "--format", "json"], capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "scipy.special" in loaded
    assert not loaded & {"torch", "pandas", "matplotlib", "scipy.stats"}


def test_times_on_a_shared_device_are_called_inflated(results, table):
    store(results, "mle", 0, {"train_seconds": 1})
    assert "inflated" not in table("--details")
    store(results, "seqgan", 0, {"train_seconds": 9}, training=Training(shared_by=3))
    assert "The times of SeqGAN are inflated" in table("--details")


@pytest.mark.parametrize(("metric", "noted"), [("self_bleu4", True), ("bleu4", False)])
def test_a_short_real_text_row_is_noted_where_the_count_matters(metric, noted, results, table):
    for label, samples in (("real", 872), ("mle", 2000)):
        stored = scores({metric: 0.5})
        stored[metric].details = {"samples": samples}
        store(results, label, 0, {metric: 0.5}, scores={"final": stored})
    assert ("only 872 sentences" in table("--details")) == noted
