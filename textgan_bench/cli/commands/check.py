"""textgan-bench check"""

from textwrap import fill
from typing import Annotated

import typer


def check(
    plugin: Annotated[str, typer.Argument(help="An id, a .py file, or 'all' methods.", show_default=False)],
) -> None:
    """Test a method, task or metric against its contract, and explain each failure."""
    from textgan_bench.contract.plugins import check_plugin, find_any
    from textgan_bench.core.method import Method
    from textgan_bench.core.plugins.registry import registry
    from textgan_bench.core.suite import EVERY_METHOD
    from textgan_bench.planning.plan import every_method
    from textgan_bench.report.tables.layout import printable

    every = plugin == EVERY_METHOD
    failed = every and bool(registry(Method).broken)
    for found in [registry(Method).plugins[name] for name in every_method()] if every else find_any(plugin):
        print(printable(found.name))
        for clause, claim, status, reason in check_plugin(found):
            print(f"  {status:<8} {clause:<12} {f'({reason})' if status == 'skipped' else claim}", flush=True)
            if status == "FAILED":
                failed = True
                print(fill(printable(reason), 100, initial_indent=" " * 11, subsequent_indent=" " * 11))
    if failed:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(check)
