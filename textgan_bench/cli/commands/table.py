"""textgan-bench table"""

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
    from textgan_bench.report import stored_table
    from textgan_bench.report.tables.terminal import print_tables

    found = stored_table.table(
        suite,
        methods=methods or (),
        metrics=metrics or (),
        details=details,
        style=style,
        checkpoint=checkpoint,
        published=published,
        reference=reference,
        earlier=earlier,
        budget=budget,
        results=results,
    )
    if form == "rich":
        print_tables(found.tables)
    else:
        print(getattr(found, form)())


def register(app: Typer) -> None:
    app.command()(table)
