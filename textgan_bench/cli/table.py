"""textgan-bench table"""

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option, Typer

from textgan_bench.cli.options import CheckpointOption, ResultsOption, StoredBudgetOption, SuiteOption

if TYPE_CHECKING:
    from textgan_bench.results.comparison import Comparison
    from textgan_bench.results.record import Checkpoint

PublishedOption = Annotated[bool, Option("--published", help="Add the papers' figures, labelled apart.")]
ReferenceOption = Annotated[bool, Option("--reference", help="Add the runs that ship with the package.")]

log = logging.getLogger(__name__)


def open_comparisons(
    suite: str,
    results: Path | None,
    budget: str | None,
    checkpoint: "Checkpoint",
    *,
    reference: bool = False,
    earlier: bool = False,
) -> list["Comparison"]:
    """Read the runs that a command's options name, and say where they are not simply those."""
    from textgan_bench.core.suite import suite_name
    from textgan_bench.results.comparison import compare
    from textgan_bench.results.selection import find_runs
    from textgan_bench.results.store import results_folder

    name, folder = suite_name(suite), results_folder(results)
    selections = find_runs(name, folder, budget, reference=reference, earlier=earlier)
    first = selections[0]
    if first.source == "reference":
        log.info(
            "You have no such runs of %s in %s, so these are the package's reference runs.", name, folder
        )
    elif reference and len(selections) == 1:
        log.info("There are no reference runs of %s.", name)
    if first.other_budgets and not budget:
        log.info(
            "Showing the %s budget. --budget also takes: %s.", first.budget, ", ".join(first.other_budgets)
        )
    return [compare(selection, checkpoint) for selection in selections]


def print_table(suite: str, results: Path, budget: str) -> None:
    """Print the default table of the runs stored under a suite's name."""
    from textgan_bench.report.tables import full_table
    from textgan_bench.report.terminal import print_tables
    from textgan_bench.results.comparison import compare
    from textgan_bench.results.selection import find_runs

    print_tables(
        [full_table([compare(selection, "final") for selection in find_runs(suite, results, budget)])]
    )


def table(
    suite: SuiteOption,
    style: Annotated[
        Literal["full", "delibgan", "cot"], Option("--style", help="Every metric, or a paper's layout.")
    ] = "full",
    checkpoint: CheckpointOption = "final",
    published: PublishedOption = False,
    reference: ReferenceOption = False,
    earlier: Annotated[bool, Option("--all", help="Add each label's earlier settings.")] = False,
    form: Annotated[
        Literal["rich", "markdown", "latex", "csv", "json"],
        Option("--format", help="csv and json hold every score, whatever the style."),
    ] = "rich",
    budget: StoredBudgetOption = None,
    results: ResultsOption = None,
) -> None:
    """Compare the stored runs of a suite."""
    from textgan_bench.report.latex import latex
    from textgan_bench.report.plain import entries_csv, markdown
    from textgan_bench.report.tables import full_table, paper_tables
    from textgan_bench.report.terminal import print_tables
    from textgan_bench.results.entries import entries
    from textgan_bench.results.published import published_entries

    comparisons = open_comparisons(suite, results, budget, checkpoint, reference=reference, earlier=earlier)
    name = comparisons[0].selection.suite
    if published and not published_entries(name):
        log.info("There are no published figures for %s.", name)
    if form in ("json", "csv"):
        rows = entries(comparisons, published)
        print(json.dumps(rows, indent=1) if form == "json" else entries_csv(rows).removesuffix("\n"))
        return
    tables = (
        [full_table(comparisons, published)]
        if style == "full"
        else paper_tables(comparisons, style, published)
    )
    if form == "rich":
        print_tables(tables)
    else:
        print("\n\n".join(map(markdown if form == "markdown" else latex, tables)))


def register(app: Typer) -> None:
    app.command()(table)
