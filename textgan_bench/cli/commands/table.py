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
from textgan_bench.core.errors import InputError
from textgan_bench.report.stored_runs import open_comparisons

log = logging.getLogger(__name__)


def table(
    suite: SuiteOption,
    methods: Annotated[
        list[str] | None, Option("--method", metavar="LABEL", help="Show only these rows, and the baseline.")
    ] = None,
    metrics: Annotated[
        list[str] | None, Option("--metric", metavar="ID", help="Show only these columns.")
    ] = None,
    details: Annotated[bool, Option("--details", help="Add every column, reason and signature.")] = False,
    style: Annotated[
        Literal["full", "delibgan", "cot"], Option("--style", help="The verdicts, or a paper's layout.")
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
    """Say which of a suite's stored runs beat the baseline."""
    from textgan_bench.report.tables.columns import chosen_metrics
    from textgan_bench.report.tables.comparisons import full_table, paper_tables
    from textgan_bench.report.tables.latex import latex
    from textgan_bench.report.tables.plain import entries_csv, markdown
    from textgan_bench.report.tables.terminal import print_tables
    from textgan_bench.results.comparison import with_labels
    from textgan_bench.results.entries import entries
    from textgan_bench.results.published import published_entries

    if metrics and style != "full" and form not in ("json", "csv"):
        raise InputError(f"--style {style} has the paper's own columns, so it does not go with --metric.")
    comparisons = open_comparisons(suite, results, budget, checkpoint, reference=reference, earlier=earlier)
    comparisons = with_labels(comparisons, methods or [])
    metrics = chosen_metrics(comparisons, metrics or [])
    name = comparisons[0].selection.suite
    if published and not published_entries(name):
        log.info("There are no published figures for %s.", name)
    if form in ("json", "csv"):
        rows = [row for row in entries(comparisons, published) if not metrics or row["metric"] in metrics]
        print(json.dumps(rows, indent=1) if form == "json" else entries_csv(rows).removesuffix("\n"))
        return
    tables = (
        [full_table(comparisons, published, details, metrics)]
        if style == "full"
        else paper_tables(comparisons, style, published)
    )
    if form == "rich":
        print_tables(tables)
    else:
        print("\n\n".join(map(markdown if form == "markdown" else latex, tables)))


def register(app: Typer) -> None:
    app.command()(table)
