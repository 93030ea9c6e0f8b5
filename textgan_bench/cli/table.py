"""textgan-bench table"""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Option, Typer

from textgan_bench.cli.options import CheckpointOption, ResultsOption, StoredBudgetOption, SuiteOption


def print_table(suite: str, results: Path, budget: str) -> None:
    """Print the default table of the runs stored under a suite's name."""
    from textgan_bench.report.tables import full_table
    from textgan_bench.report.terminal import print_tables
    from textgan_bench.results.comparison import compare
    from textgan_bench.results.selection import find_runs

    print_tables(
        [full_table([compare(selection, "final") for selection in find_runs(suite, results, budget)])]
    )


def table(
    suite: SuiteOption,
    checkpoint: CheckpointOption = "final",
    earlier: Annotated[bool, Option("--all", help="Add each label's earlier settings.")] = False,
    form: Annotated[Literal["rich", "json"], Option("--format")] = "rich",
    budget: StoredBudgetOption = None,
    results: ResultsOption = None,
) -> None:
    """Compare the stored runs of a suite."""
    from textgan_bench.core.suite import suite_name
    from textgan_bench.report.tables import full_table
    from textgan_bench.report.terminal import print_tables
    from textgan_bench.results.comparison import compare
    from textgan_bench.results.entries import measured_entries
    from textgan_bench.results.selection import find_runs
    from textgan_bench.results.store import results_folder

    selections = find_runs(suite_name(suite), results_folder(results), budget, earlier=earlier)
    comparisons = [compare(selection, checkpoint) for selection in selections]
    if form == "json":
        print(json.dumps([entry for one in comparisons for entry in measured_entries(one)], indent=1))
    else:
        print_tables([full_table(comparisons)])


def register(app: Typer) -> None:
    app.command()(table)
