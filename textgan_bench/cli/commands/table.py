"""textgan-bench table"""

import json
import logging
from typing import Annotated, Literal

from typer import Option, Typer

from textgan_bench.cli.options import (
    CheckpointOption,
    Format,
    PublishedOption,
    ReferenceOption,
    ResultsOption,
    StoredBudgetOption,
    SuiteOption,
)
from textgan_bench.report.stored_runs import open_comparisons

log = logging.getLogger(__name__)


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
        Format,
        Option("--format", help="csv and json hold every score, whatever the style."),
    ] = "rich",
    budget: StoredBudgetOption = None,
    results: ResultsOption = None,
) -> None:
    """Compare the stored runs of a suite."""
    from textgan_bench.report.tables.comparisons import full_table, paper_tables
    from textgan_bench.report.tables.latex import latex
    from textgan_bench.report.tables.plain import entries_csv, markdown
    from textgan_bench.report.tables.terminal import print_tables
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
