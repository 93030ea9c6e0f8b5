"""textgan-bench run"""

import logging
import os
from typing import Annotated, Literal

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
from textgan_bench.core.errors import InputError


def run(
    suite: Annotated[str, Argument(help=SUITE_HELP)],
    method: MethodsOption = None,
    budget: Annotated[
        BudgetName | None,
        Option(help="How long to train.", show_default="paper on a GPU, else quick"),
    ] = None,
    seeds: Annotated[int | None, Option(help="How many seeds.", show_default="3 at paper, else 1")] = None,
    metrics: Annotated[
        list[str] | None, Option("--metric", help="Add a column: a metric's id or a .py file.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        Option("--set", metavar="METHOD.KEY=VALUE", help="Change a setting; METHOD may be 'all'."),
    ] = None,
    device: DeviceOption = None,
    eager: EagerOption = False,
    plain: PlainOption = False,
    jobs: Annotated[
        int | None,
        Option(help="Runs side by side, on cores or GPUs.", show_default="1, or a row's seeds on a GPU"),
    ] = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Do only the I-th of N parts of the plan.")
    ] = None,
    launcher: Annotated[Literal["local", "slurm"], Option(help="Where the runs are carried out.")] = "local",
    slurm: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="An sbatch option: partition=gpu, time=240, gpus=1."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List what would be trained and what is stored.")
    ] = False,
    tensorboard: Annotated[bool, Option("--tensorboard", help="Log curves into each run's folder.")] = False,
    column: ColumnOption = None,
    label_column: LabelColumnOption = None,
    tokenizer: TokenizerOption = None,
    max_length: MaxLengthOption = None,
    results: ResultsOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Train and score a suite's methods, then print the table."""
    # A run takes two threads even where it was offered one core; spinning ones would then crawl.
    if os.environ.get("OMP_NUM_THREADS") == "1" or os.cpu_count() == 1:
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

    from textgan_bench.launchers import run as launch
    from textgan_bench.planning.plan import parse_overrides
    from textgan_bench.report.stored_runs import print_table
    from textgan_bench.results.store import results_folder
    from textgan_bench.results.suites import StoredSuite

    try:
        records = launch.run(
            suite,
            method or (),
            budget=budget,
            seeds=seeds,
            metrics=metrics or (),
            settings=parse_overrides(assignments or ()),
            device=device,
            eager=eager,
            plain=plain,
            jobs=jobs,
            shard=shard,
            launcher=launcher,
            slurm=_sbatch_options(slurm or []),
            dry_run=dry_run,
            tensorboard=tensorboard,
            results=results,
            data_dir=data_dir,
            column=column,
            label_column=label_column,
            tokenizer=tokenizer,
            max_length=max_length,
        )
    except KeyboardInterrupt:
        logging.getLogger(__name__).warning("Stopped. The same command goes on from the last checkpoints.")
        raise
    if dry_run:
        width = max((len(label) for label, _, _ in records), default=0)
        for label, seed, state in records:
            print(f"{label:{width}}  seed {seed}  {state}")
        return
    print_table(
        StoredSuite(results_folder(results), records[0].suite, records[0].suite_file), records[0].budget
    )
    if any(record.error for record in records):
        raise typer.Exit(1)


def _sbatch_options(assignments: list[str]) -> dict[str, str | bool]:
    options: dict[str, str | bool] = {}
    for key, _, value in (assignment.partition("=") for assignment in assignments):
        if options.setdefault(key, value or True) != (value or True):
            raise InputError(f"--slurm gives {key} two values. Give it once.")
    return options


def register(app: typer.Typer) -> None:
    app.command()(run)
