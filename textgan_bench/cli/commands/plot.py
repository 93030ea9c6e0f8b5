"""textgan-bench plot"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

from textgan_bench.cli.options import CheckpointOption, ResultsOption, StoredBudgetOption, SuiteOption
from textgan_bench.report import documents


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
    documents.plot(
        suite,
        output,
        kind=kind,
        metric=metric,
        x=progress,
        methods=methods or (),
        checkpoint=checkpoint,
        budget=budget,
        results=results,
    )


def register(app: Typer) -> None:
    app.command()(plot)
