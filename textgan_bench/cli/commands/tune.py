"""textgan-bench tune"""

import logging
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from textgan_bench.cli.options import (
    SUITE_HELP,
    BudgetName,
    ColumnOption,
    DataDirOption,
    DeviceOption,
    EagerOption,
    LabelColumnOption,
    MaxLengthOption,
    MethodsOption,
    PlainOption,
    ResultsOption,
    TokenizerOption,
)
from textgan_bench.cli.rows import print_rows

if TYPE_CHECKING:
    from textgan_bench.tuning.tune import Tuned

log = logging.getLogger(__name__)


def tune(
    suite: Annotated[str, Argument(help=SUITE_HELP)],
    trials: Annotated[int, Option(min=1, help="For each method, the defaults included.", show_default=False)],
    method: MethodsOption = None,
    budget: Annotated[
        BudgetName | None,
        Option(help="How long each trial trains.", show_default="paper on a GPU, else quick"),
    ] = None,
    objective: Annotated[
        Literal["ms_jaccard", "reverse_ppl", "nll_validation"] | None,
        Option(help="Measured on validation data.", show_default="ms_jaccard on text, else nll_validation"),
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", help="The suite to write.", show_default="SUITE-tuned.yaml")
    ] = None,
    device: DeviceOption = None,
    eager: EagerOption = False,
    plain: PlainOption = False,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    tokenizer: TokenizerOption = None,
    max_length: MaxLengthOption = None,
    results: ResultsOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Give every method equally many trials, and write a suite."""
    from textgan_bench.tuning import tune as runner

    tuning = runner.tune(
        suite,
        trials,
        method or (),
        objective=objective,
        output=output,
        budget=budget,
        device=device,
        eager=eager,
        plain=plain,
        results=results,
        data_dir=data_dir,
        column=column,
        label_column=label_column,
        tokenizer=tokenizer,
        max_length=max_length,
    )
    print_rows([("Method", "Trial 0", "Best", "Trial", "Settings"), *map(_cells, tuning.rows)])
    log.info("These %s scores chose the settings, so they flatter them. To compare:", tuning.objective)
    log.info("textgan-bench run %s --budget %s", shlex.quote(tuning.file.as_posix()), tuning.budget)
    if not all(row.best for row in tuning.rows):
        raise typer.Exit(1)


def _cells(row: Tuned) -> tuple[str, ...]:
    from textgan_bench.tuning.search import shown

    if not row.best:
        return row.job.label, "failed", "failed", "", f"Keeps its defaults. {row.first.score.reason}"
    first = "failed" if row.first.score.value is None else f"{row.first.score.value:.6g}"
    return row.job.label, first, f"{row.best.score.value:.6g}", str(row.best.number), shown(row.values)


def register(app: typer.Typer) -> None:
    app.command()(tune)
