"""textgan-bench list"""

import logging
from typing import Annotated

from typer import Argument, Option, Typer

from textgan_bench.cli.options import SUITE_HELP, BudgetName, ResultsOption
from textgan_bench.cli.rows import print_rows

log = logging.getLogger(__name__)


def methods(
    method: Annotated[str | None, Argument(help="An id or a .py file, to see its settings.")] = None,
) -> None:
    """Every method with its citation and abilities, or one method's settings."""
    from textgan_bench.cli.listing_methods import method_rows, setting_lines
    from textgan_bench.core.method import Method
    from textgan_bench.core.plugins.registry import find

    chosen = find(Method, method) if method else []
    print_rows(method_rows(chosen))
    for one in chosen:
        print(f"\nSettings of {one.name}, before a suite's own. Change one with --set {one.name}.KEY=VALUE\n")
        print("\n".join(setting_lines(one)))


def suites() -> None:
    """The built-in suites."""
    from textgan_bench.cli.listing import suite_rows

    print_rows(suite_rows())


def tasks() -> None:
    """The kinds of data that a suite's `data.source` can name."""
    from textgan_bench.cli.listing import task_rows

    print_rows(task_rows())


def metrics() -> None:
    """Every metric, and which direction is better."""
    from textgan_bench.cli.listing import metric_rows

    print_rows(metric_rows())


def runs(
    suite: Annotated[str | None, Option("--suite", help=SUITE_HELP, show_default="all")] = None,
    budget: Annotated[BudgetName | None, Option("--budget", show_default="all")] = None,
    results: ResultsOption = None,
) -> None:
    """The stored runs, failed and earlier ones too."""
    from textgan_bench.cli.listing import run_rows
    from textgan_bench.results.store import results_folder

    rows = run_rows(results_folder(results), suite, budget)
    if len(rows) > 1:
        print_rows(rows)
    else:
        log.info("There are no %sruns in %s.", "such " if suite or budget else "", results_folder(results))


def register(app: Typer) -> None:
    group = Typer(no_args_is_help=True, rich_markup_mode=None)
    for command in (methods, suites, tasks, metrics, runs):
        group.command()(command)
    app.add_typer(group, name="list", help="Show the methods, suites, tasks, metrics or stored runs.")
