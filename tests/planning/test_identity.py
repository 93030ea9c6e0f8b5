"""An edit that can change a result makes a new run, and no other edit does."""

from pathlib import Path

import pytest

import textgan_bench
from tests.plugin_files import write_method, write_suite
from textgan_bench.core.plugins.source import sources
from textgan_bench.results.store import read_records

pytestmark = pytest.mark.usefixtures("plugin_folder")


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))


def run():
    return textgan_bench.run("tiny.yaml", ["counts.py"], budget="smoke")[-1]


def nll(record):
    return record.scores["final"]["nll_test"].value


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("counts.py", "* weight.OF_COUNTS", "/ weight.OF_COUNTS"),
        ("weight.py", "9", "1"),
        ("train.csv", "film", "plot"),
    ],
    ids=["method", "its import", "data"],
)
def test_an_edit_gives_new_results_and_the_old_stay_readable(file, old, new, tmp_path):
    write_suite(tmp_path)
    Path("weight.py").write_text("OF_COUNTS = 9\n")
    write_method(
        "counts.py",
        """
        def counted(self, tokens):
            import weight
            return super().counted(tokens) * weight.OF_COUNTS
        """,
    )
    before = run()
    edit(file, old, new)
    after = run()
    assert after.recipe != before.recipe and nll(after) != nll(before)
    stored = [record for record in read_records(tmp_path / "results").values() if record.label == "counts"]
    assert sorted(map(nll, stored)) == sorted([nll(before), nll(after)])


def test_comments_docstrings_and_layout_change_nothing(tmp_path):
    write_suite(tmp_path)
    write_method("counts.py")
    before = run()
    edit("counts.py", "Word counts.", "Counts of words.")
    edit("counts.py", "import torch\n", "# A remark.\n\nimport   torch  # another\n")
    Path("unrelated.py").write_text("x = 1\n")
    after = run()
    assert (after.recipe, after.training) == (before.recipe, before.training)


@pytest.mark.parametrize(
    "line", ["from .parts import inner", "import parts.inner", "from parts.inner import y"]
)
def test_imports_are_followed_into_packages_and_onwards(line):
    Path("parts").mkdir()
    Path("parts/__init__.py").touch()
    Path("parts/inner.py").write_text("from .deep import y\n")
    Path("parts/deep.py").write_text("y = 1\n")
    Path("mine.py").write_text(line)
    before = sources(Path("mine.py"))
    edit("parts/deep.py", "1", "2")
    assert sources(Path("mine.py")) != before
