"""textgan-bench report"""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from textgan_bench.cli.options import (
    CheckpointOption,
    PublishedOption,
    ReferenceOption,
    ResultsOption,
    StoredBudgetOption,
    SuiteOption,
)
from textgan_bench.report import documents


def report(
    suite: SuiteOption,
    output: Annotated[Path, Option("-o", "--output", dir_okay=False, help="The .html file to write.")],
    checkpoint: CheckpointOption = "final",
    published: PublishedOption = False,
    reference: ReferenceOption = False,
    budget: StoredBudgetOption = None,
    results: ResultsOption = None,
) -> None:
    """Write one page with the verdict, tables, plots, samples and settings."""
    documents.report(
        suite,
        output,
        checkpoint=checkpoint,
        published=published,
        reference=reference,
        budget=budget,
        results=results,
    )


def register(app: Typer) -> None:
    app.command()(report)
