"""textgan-bench run"""

from typing import Annotated, Literal

import typer
from typer import Argument, Option

from textgan_bench.cli.options import (
    SUITE_HELP,
    ColumnOption,
    DataDirOption,
    DeviceOption,
    LabelColumnOption,
    ResultsOption,
    TokenizerOption,
)


def run(
    suite: Annotated[str, Argument(help=SUITE_HELP)],
    method: Annotated[
        list[str] | None, Option(help="An id, a label, a .py file or 'all'.", show_default="the suite's")
    ] = None,
    budget: Annotated[
        Literal["smoke", "quick", "paper"] | None,
        Option(help="How long to train.", show_default="paper on a GPU, else quick"),
    ] = None,
    seeds: Annotated[int | None, Option(help="How many seeds.", show_default="3 at paper, else 1")] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="METHOD.KEY=VALUE", help="Change a setting; METHOD may be 'all'."),
    ] = None,
    device: DeviceOption = None,
    eager: Annotated[bool, Option("--eager", help="Do without CUDA graphs.")] = False,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    tokenizer: TokenizerOption = None,
    results: ResultsOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Train and score a suite's methods, then print the table."""
    from textgan_bench.cli.table import print_table
    from textgan_bench.results.store import results_folder
    from textgan_bench.runner import launch
    from textgan_bench.runner.plan import parse_overrides

    records = launch.run(
        suite,
        method or (),
        budget=budget,
        seeds=seeds,
        settings=parse_overrides(assignments or ()),
        device=device,
        eager=eager,
        results=results,
        data_dir=data_dir,
        column=column,
        label_column=label_column,
        tokenizer=tokenizer,
    )
    print_table(records[0].suite, results_folder(results), records[0].budget)
    if any(record.error for record in records):
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(run)
