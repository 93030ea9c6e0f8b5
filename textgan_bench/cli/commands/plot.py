"""textgan-bench plot"""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

from textgan_bench.cli.options import CheckpointOption, ResultsOption, StoredBudgetOption, SuiteOption
from textgan_bench.cli.stored_runs import open_comparisons
from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically

log = logging.getLogger(__name__)


def plot(
    suite: SuiteOption,
    output: Annotated[Path, Option("-o", "--output", dir_okay=False, help="A .png, .svg or .pdf file.")],
    kind: Annotated[
        Literal["curves", "frontier"], Option("--kind", help="Training curves, or quality against coverage.")
    ] = "curves",
    metric: Annotated[
        str | None,
        Option("--metric", help="The logged value to draw.", show_default="nll_oracle or nll_test"),
    ] = None,
    progress: Annotated[
        Literal["epochs", "steps", "seconds"], Option("--x", help="What curves are drawn against.")
    ] = "epochs",
    methods: Annotated[list[str] | None, Option("--method", help="Draw only these labels.")] = None,
    checkpoint: CheckpointOption = "final",
    budget: StoredBudgetOption = None,
    results: ResultsOption = None,
) -> None:
    """Draw training curves or temperature frontiers."""
    form = output.suffix.lower().removeprefix(".")
    if form not in ("png", "svg", "pdf"):
        raise InputError(f"{output} should end in .png, .svg or .pdf.")
    if metric and kind == "frontier":
        raise InputError("--metric goes with --kind curves. A frontier has two metrics of its own.")
    selection = open_comparisons(suite, results, budget, checkpoint)[0].selection.only(methods)

    from textgan_bench.report.plots.curves import plot_curves
    from textgan_bench.report.plots.frontiers import plot_frontier

    if kind == "curves":
        write_atomically(output, plot_curves(selection, metric, progress, form))
    else:
        write_atomically(output, plot_frontier(selection, checkpoint, form))
    log.info("Wrote %s", output)


def register(app: Typer) -> None:
    app.command()(plot)
