"""Printing rows of plain text under a row of headings."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from textgan_bench.cli.listing import Rows

WIDEST_CELL = 36  # but for the last column's, which takes the room that is left


def print_rows(rows: Rows) -> None:
    """Wrapped to a terminal; in a pipe each row stays on one line."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from textgan_bench.report.tables.layout import printable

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
