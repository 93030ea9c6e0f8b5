"""The README's table is that of the reference records, and the docs' links lead somewhere."""

import re
from pathlib import Path

import pytest

from textgan_bench.results.selection import REFERENCE
from textgan_bench.results.store import read_records

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def first_table(text):
    """Its cells, by row and column."""
    lines = re.search(r"(^\|.*\n)+", text, re.MULTILINE)[0].splitlines()
    head, _, *rows = ([cell.strip().strip("*") for cell in line[1:-1].split("|")] for line in lines)
    cells = {}
    for name, *row in rows:
        for column, cell in zip(head[1:], row, strict=True):
            cells[name, column] = cell.replace("\\", "")
    return cells


def test_the_readme_shows_the_reference_records(cli):
    shown = first_table((ROOT / "README.md").read_text(encoding="utf-8"))
    stored = first_table(
        cli("table", "--suite", "synthetic", "--budget", "quick", "--format", "markdown").out
    )
    assert len(shown) >= 27 and shown == {place: stored[place] for place in shown}


def test_reference_results_are_whole_records_of_committed_code():
    files = [path for path in REFERENCE.glob("*/*/*/*") if path.is_file()]
    records = read_records(REFERENCE).values()
    assert len(records) == len(files) > 0 and sum(path.stat().st_size for path in files) < 10_000_000
    assert all(re.fullmatch("[0-9a-f]+", one.versions["commit"]) and not one.error for one in records)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}
