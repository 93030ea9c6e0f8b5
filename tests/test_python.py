"""The Python functions give what the commands give, and take methods that no file holds."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import textgan_bench
from tests.workshop import edit, folder_of, run
from textgan_bench import InputError

pytestmark = pytest.mark.usefixtures("workshop")

CELL = """
import torch
from textgan_bench import Method, Settings

WORD = 2

def word():
    return WORD

class Parrot(Method):
    name = "parrot"

    class Settings(Settings):
        times: int = 2

    def __init__(self, settings, vocabulary):
        super().__init__(settings, vocabulary)

    def fit(self, data, run):
        pass

    def sample(self, n, temperature=1.0):
        return torch.tensor([[word()] * self.settings.times + [0]] * n)
"""


def notebook(cell=CELL):
    names = {"__name__": "__main__"}
    exec(cell, names)
    return names


def test_sample_and_load_model_give_the_stored_run(cli):
    run(methods=[Path("unigram.py")])
    stored = (folder_of("unigram") / "samples.txt").read_text().splitlines()
    assert textgan_bench.sample("tiny.yaml", "unigram", len(stored)) == stored
    printed = cli("sample", "--suite", "tiny.yaml", "--method", "loner", "--temperature", 0.5).out
    assert textgan_bench.sample(Path("tiny.yaml"), "loner", temperature=0.5) == printed.splitlines()
    model = textgan_bench.load_model("tiny.yaml", "unigram", checkpoint="selected")
    assert model.name == "unigram" and not model.table.training and model.sample(2).shape == (2, 4)
    for wrong in ({"n": 0}, {"checkpoint": "best"}, {"temperature": 0}, {"budget": "slow"}):
        with pytest.raises(InputError):
            textgan_bench.sample("tiny.yaml", "unigram", **wrong)


def test_plot_and_report_write_what_the_commands_write(cli):
    run(methods="unigram.py")
    figure = textgan_bench.plot("tiny.yaml", "ours.svg", x="steps", methods="loner")
    assert figure.axes[0].get_xlabel() == "Steps" and figure._repr_png_()[0].startswith(b"\x89PNG")
    cli("plot", "--suite", "tiny.yaml", "-o", "theirs.svg", "--x", "steps", "--method", "loner")
    assert Path("ours.svg").read_bytes() == Path("theirs.svg").read_bytes()
    cli("report", "--suite", "tiny.yaml", "-o", "theirs.html")
    assert textgan_bench.report("tiny.yaml", "ours.html").read_bytes() == Path("theirs.html").read_bytes()
    with pytest.raises(InputError, match="Did you mean 'frontier'"):
        textgan_bench.plot("tiny.yaml", kind="frontiers")


def test_a_table_shows_in_a_notebook_and_prints_as_the_command_does(cli):
    edit("tiny.yaml", "[unigram.py]", "[mle, {method: mle, label: '<b>bold</b>'}]")
    run()
    table = textgan_bench.table("tiny.yaml", metrics="distinct1")
    command = ("table", "--suite", "tiny.yaml", "--metric", "distinct1")
    assert (
        f"{table}\n" == cli(*command).out and f"{table.latex()}\n" == cli(*command, "--format", "latex").out
    )
    mean = (
        textgan_bench.load_results("tiny.yaml")
        .query("method == 'mle' and metric == 'distinct1'")["mean"]
        .item()
    )
    html = table._repr_html_()
    assert "<table" in html and f"{mean:.3f}" in html and "&lt;b&gt;bold" in html and "<b>bold" not in html


@pytest.mark.parametrize(
    "imports",
    [
        "from textgan_bench import report; import textgan_bench.report.tables.layout",
        "import textgan_bench.report.tables.layout; from textgan_bench import report",
    ],
)
def test_report_is_a_function_and_a_package_in_either_order(imports):
    check = (
        "assert callable(report) and callable(textgan_bench.report); textgan_bench.report.tables.layout.DASH"
    )
    subprocess.run([sys.executable, "-c", f"{imports}; {check}"], check=True)
    assert "published" in inspect.signature(textgan_bench.report).parameters


def test_tune_returns_its_rows_and_its_suite():
    pytest.importorskip("optuna")
    tuning = textgan_bench.tune(Path("tiny.yaml"), 2, "mle", budget="smoke", output="best.yaml")
    assert [row.job.label for row in tuning.rows] == ["mle"] and "mle" in tuning.file.read_text()
    with pytest.raises(InputError, match="Put the class in a file"):
        textgan_bench.tune("tiny.yaml", 2, notebook()["Parrot"])


def test_a_class_from_a_notebook_counts_by_its_code():
    def recipe(names):
        return run(methods=names["Parrot"])[1].recipe

    first = recipe(names := notebook())
    words = textgan_bench.load_model("tiny.yaml", names["Parrot"]).vocabulary.tokens
    assert (
        recipe(notebook("\n\n" + CELL.replace("return WORD", '"Said."\n    return WORD  # again'))) == first
    )
    assert recipe(notebook(CELL.replace("return WORD", "return WORD + 1"))) != first
    names["WORD"] = 4  # in another cell
    assert recipe(names) != first
    assert textgan_bench.sample("tiny.yaml", names["Parrot"], 1) == [f"{words[4]} {words[4]}"]


def test_workers_store_a_scripts_class_where_the_script_finds_it():
    calls = """
import textgan_bench
options = dict(methods=[Parrot], seeds=2, budget="smoke", device="cpu")
assert not any(record.error for record in textgan_bench.run("tiny.yaml", jobs=2, **options))
assert {state for *_, state in textgan_bench.run("tiny.yaml", dry_run=True, **options)} == {"stored"}
"""
    Path("script.py").write_text(CELL + calls)
    subprocess.run([sys.executable, "script.py"], check=True)


@pytest.mark.parametrize("wrong", [3, dict, textgan_bench.Method])
def test_what_is_no_method_is_refused(wrong):
    with pytest.raises(InputError, match="is no method"):
        run(methods=[wrong])
