"""textgan-bench list"""

import logging
import sys
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option, Typer

from textgan_bench.cli.options import SUITE_HELP, ResultsOption

if TYPE_CHECKING:
    from textgan_bench.runner.listing import Rows

WIDEST_CELL = 36  # but for the last column's, which takes the room that is left

log = logging.getLogger(__name__)


def methods(
    method: Annotated[str | None, Argument(help="An id or a .py file, to see its settings.")] = None,
) -> None:
    """Every method with its citation and abilities, or one method's settings."""
    from textgan_bench.core.registry import find_methods
    from textgan_bench.runner.listing_methods import method_rows, setting_lines

    chosen = find_methods(method) if method else []
    print_rows(method_rows(chosen))
    for one in chosen:
        print(f"\nSettings of {one.name}, before a suite's own. Change one with --set {one.name}.KEY=VALUE\n")
        print("\n".join(setting_lines(one)))


def suites() -> None:
    """The built-in suites."""
    from textgan_bench.runner.listing import suite_rows

    print_rows(suite_rows())


def metrics() -> None:
    """Every metric, and which direction is better."""
    from textgan_bench.runner.listing import metric_rows

    print_rows(metric_rows())


def runs(
    suite: Annotated[str | None, Option("--suite", help=SUITE_HELP, show_default="all")] = None,
    budget: Annotated[
        Literal["smoke", "quick", "paper"] | None, Option("--budget", show_default="all")
    ] = None,
    results: ResultsOption = None,
) -> None:
    """The stored runs, failed and earlier ones too."""
    from textgan_bench.results.store import results_folder
    from textgan_bench.runner.listing import run_rows

    rows = run_rows(results_folder(results), suite, budget)
    if len(rows) > 1:
        print_rows(rows)
    else:
        log.info("There are no %sruns in %s.", "such " if suite or budget else "", results_folder(results))


def print_rows(rows: "Rows") -> None:
    """Wrapped to a terminal; in a pipe each row stays on one line."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from textgan_bench.report.layout import printable

    on_terminal = sys.stdout.isatty()
    *first, last = rows[0]
    columns = [
        Column(title, overflow="fold", max_width=WIDEST_CELL if on_terminal else None) for title in first
    ]
    table = Table(*columns, Column(last, overflow="fold"), box=None, pad_edge=False)
    for row in rows[1:]:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console(width=None if on_terminal else 2000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def register(app: Typer) -> None:
    group = Typer(no_args_is_help=True, rich_markup_mode=None)
    for command in (methods, suites, metrics, runs):
        group.command()(command)
    app.add_typer(group, name="list", help="Show the methods, suites, metrics or stored runs.")
