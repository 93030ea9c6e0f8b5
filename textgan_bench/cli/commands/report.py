"""textgan-bench report"""

import logging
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
from textgan_bench.cli.stored_runs import open_comparisons
from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically

log = logging.getLogger(__name__)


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
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output} should end in .html.")
    comparisons = open_comparisons(suite, results, budget, checkpoint, reference=reference)

    from textgan_bench.report.html.page import page

    write_atomically(output, page(comparisons, published))
    log.info("Wrote %s", output)


def register(app: Typer) -> None:
    app.command()(report)
