"""textgan-bench check"""

from textwrap import fill
from typing import Annotated

import typer


def check(
    method: Annotated[str, typer.Argument(help="An id, a .py file or 'all'.", show_default=False)],
) -> None:
    """Test a method against the contract, on toy corpora, and explain each failure."""
    from textgan_bench.contract.verdicts import verdicts
    from textgan_bench.core.registry import find_methods, registry
    from textgan_bench.core.suite import EVERY_METHOD
    from textgan_bench.report.tables.layout import printable

    every = method == EVERY_METHOD
    failed = every and bool(registry().broken)
    for kind in registry().methods.values() if every else find_methods(method):
        print(printable(kind.name))
        for verdict in verdicts(kind):
            line = f"  {verdict.outcome:<8} {verdict.clause:<12} "
            print(
                line + (f"({verdict.reason})" if verdict.outcome == "skipped" else verdict.claim), flush=True
            )
            if verdict.outcome == "FAILED":
                failed = True
                print(
                    fill(printable(verdict.reason), 100, initial_indent=" " * 11, subsequent_indent=" " * 11)
                )
    if failed:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(check)
