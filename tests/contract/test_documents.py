"""The manual's own code blocks, run as a reader would run them."""

import re
import shlex
from pathlib import Path
from textwrap import indent

import pytest

from textgan_bench import load_results

pytestmark = pytest.mark.usefixtures("plugin_folder")

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_tutorial_ends_with_the_readers_rows_in_the_table(cli):
    for language, code in blocks("tutorial.md"):
        heading, _, body = code.partition("\n")
        if language == "sh":
            for line in code.splitlines():
                outcome = cli(*shlex.split(line.removeprefix("textgan-bench ")))
                assert outcome.code == 0, f"{line}\n{outcome.out}{outcome.err}"
        elif heading.startswith("# In "):
            assert indent(body, " " * 8) in Path(heading.removeprefix("# In ")).read_text("utf-8")
        else:
            Path(heading.removeprefix("# ")).write_text(code, "utf-8")

    nll = load_results("synthetic").query("metric == 'nll_test'").set_index("method")["mean"]
    assert set(nll.dropna().index) == {"oracle", "mle", "mygan", "bigram"}
    assert nll["oracle"] < nll["bigram"] < 8.5  # a uniform guess among 5,000 tokens scores 8.52


def test_the_page_on_tasks_and_metrics_ends_with_the_readers_column(cli):
    ((_, commands),) = blocks("tasks-and-metrics.md")
    for line in commands.splitlines():
        assert cli(*shlex.split(line.removeprefix("textgan-bench "))).code == 0, line
    assert (
        load_results("chain.py").query("metric == 'word-recall'")["mean"].between(0.5, 1).tolist()
        == [True] * 2
    )


def test_the_python_example_prints_what_it_says(capsys):
    (_, code), _ = blocks("python.md")
    names = {}
    exec(code, names)
    assert capsys.readouterr().out.splitlines()[-1] == code.rpartition("# ")[2].strip()
    assert names["frame"].query("method == 'mle' and metric == 'nll_test'")["seeds"].tolist() == [2]


def test_a_list_of_strings_becomes_a_frontier_plot():
    _, (_, code) = blocks("python.md")
    names = {}
    exec(code, names)
    drawn = {text.get_text() for text in names["figure"].axes[0].get_legend().get_texts()}
    assert {"MLE", "my-model"} <= drawn and Path("frontier.png").read_bytes().startswith(b"\x89PNG")
