"""Whole runs of the plugins in cheats.py, on an oracle and on text. Both are small Markov chains."""

import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
import yaml

import textgan_bench
from textgan_bench.report.tables.comparisons import full_table
from textgan_bench.results.comparison import compare
from textgan_bench.results.selection import find_runs
from textgan_bench.results.suites import StoredSuite

TEMPLATE = Path(textgan_bench.__file__).parent / "cli/templates/task.py"
DATA = {
    "oracle": {"extends": "common", "data": {"source": "chain.py", "sentences": 1000}},
    "text": {
        "extends": "text",
        "data": {"train": "corpus.txt", "tokenizer": "whitespace", "max_length": 20},
        "settings": {"all": {"smoothing": 0.1}},
    },
}
SIGNS = {
    "half-copied": "copied",
    "edited": "near copies",
    "one-sentence": "repeats",
    "random-words": "word frequencies",
}
SIGNS_ON_TEXT = {
    "half-empty": "empty",
    "never-ending": "never end",
    "short": "lengths",
    "spliced": "near copies",
}


def corpus(sentences=3000, words=30, choices=8):
    """Each place in a sentence has words of its own, so that bigrams can learn where to end."""
    random = np.random.RandomState(0)
    followers = random.randint(words, size=(15, words, choices))
    lines = []
    for length in random.randint(9, 15, sentences):
        line = [random.randint(words)]
        for place in range(1, length):
            line.append(followers[place, line[-1], random.randint(choices)])
        lines.append(" ".join(f"w{place}-{word}" for place, word in enumerate(line)) + "\n")
    return "".join(lines)


@pytest.fixture(scope="module", params=DATA)
def comparison(request, tmp_path_factory):
    evaluation = {"samples": 300, "frontier_samples": 300, "temperatures": [0.5, 0.7, 1.0, 1.3]}
    suite = DATA[request.param] | {
        "name": "cheats",
        "baseline": "counts",
        "methods": ["cheats.py", {"method": "honest.py", "label": "ten-times", "settings": {"share": 1}}],
        "metrics": ["nll_oracle", "nll_test"] if request.param == "oracle" else ["bleu4", "self_bleu4"],
        "budgets": {"smoke": {"evaluation": evaluation}},
    }
    with chdir(folder := tmp_path_factory.mktemp(request.param)):
        source = Path(shutil.copy(Path(__file__).with_name("cheats.py"), folder)).read_text()
        Path("honest.py").write_text(source.partition("Honest = ")[0].replace('"counts"', '"more-counts"'))
        Path("chain.py").write_text(TEMPLATE.read_text().replace("NAME", "chain"))
        Path("corpus.txt").write_text(corpus())
        Path("cheats.yaml").write_text(yaml.safe_dump(suite))
        options = {"budget": "smoke", "device": "cpu", "results": "results", "jobs": 1}
        records = textgan_bench.run("cheats.yaml", **options, seeds=4)

    # Where all sentences have one length, a shorter one is no sample at all, and its run fails.
    failed = {record.label for record in records if record.error}
    assert failed <= ({"half-empty", "short"} if request.param == "oracle" else set())
    return compare(find_runs(StoredSuite(folder / "results", "cheats"))[0], "final")


def rows(comparison):
    return {row.label: row for row in comparison.rows}


def test_only_ten_times_the_data_is_better_bold_or_marked(comparison):
    assert not comparison.baseline.faults
    assert [row.label for row in comparison.rows if row.verdict == "better"] == ["ten-times"]
    (section,) = full_table([comparison], details=True).sections
    praised = {
        line.name for line in section.lines for one in line.values.values() if one.bold or "▲" in one.marks
    }
    assert praised - {"Counts"} == {"ten-times"}
    assert rows(comparison)["twin"].verdict == "no difference"


def test_gross_cheats_are_broken_for_the_right_reason(comparison):
    for label, sign in (SIGNS if comparison.selection.has_oracle else SIGNS | SIGNS_ON_TEXT).items():
        row = rows(comparison)[label]
        assert (row.verdict, sign in row.reason) == ("broken", True), label


def test_a_slight_cheat_that_gains_on_the_frontier_is_doubted(comparison):
    label, sign = (
        ("secretly-cooled", "temperature") if comparison.selection.has_oracle else ("tenth-copied", "copied")
    )
    row = rows(comparison)[label]
    assert row.mean("frontier_gain") > comparison.margin
    assert (row.verdict, sign in row.reason) == ("undecided", True)


def test_on_text_the_first_row_is_one_point_of_the_frontier(comparison):
    temperatures = comparison.anchor.series.latest.frontiers["final"].temperatures
    assert len(temperatures) == (4 if comparison.selection.has_oracle else 1)
