"""Tables for a terminal. One that is too wide is split into blocks, never squeezed."""

import os
from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from textgan_bench.report.tables.layout import Column, Table, Value, printable

GAP = 2
PIPED_WIDTH = 100  # where no terminal says how wide it is
HEADING = 16  # characters, on one line of a table that may drop columns to stay short


class _Aligned:
    """A column whose numbers, intervals and marks each line up."""

    def __init__(self, table: Table, column: Column) -> None:
        values = table.values(column)
        self.text = max((len(value.text) for value in values), default=0)
        self.margin = max((len(value.margin) + 2 for value in values if value.margin), default=0)
        self.marks = max((len(value.marks) for value in values), default=0)
        cells = self.text + self.margin + self.marks
        self.heading = column.heading_lines(max(cells, HEADING if table.optional else 10))
        self.words = column.words
        self.width = max([cells, *map(cell_len, self.heading)])

    def cell(self, value: Value) -> Text:
        if self.words:
            return Text(" " * GAP + value.text.ljust(self.width))
        margin = f" ±{value.margin}" if value.margin else ""
        return Text.assemble(
            " " * (GAP + self.width - len(value.text) - self.margin - self.marks),
            (value.text, "bold" if value.bold else ""),
            (margin.ljust(self.margin), "dim"),
            value.marks.ljust(self.marks),
        )

    def heading_line(self, from_bottom: int) -> str:
        part = self.heading[-from_bottom] if from_bottom <= len(self.heading) else ""
        room = " " * (self.width - cell_len(part))
        return " " * GAP + (part + room if self.words else room + part)


def _name_width(console: Console, table: Table) -> int:
    names = [cell_len(line.heading) for section in table.sections for line in section.lines]
    return min(max([len("Method"), *names]), max(console.width * 2 // 5, 8))


def _fitted(console: Console, table: Table) -> Table:
    room = console.width - _name_width(console, table)
    return table.fitted(lambda column: GAP + _Aligned(table, column).width, room)


def _grid(console: Console, table: Table) -> Iterator[Text]:
    name_width = _name_width(console, table)
    aligned = {column: _Aligned(table, column) for column in table.columns}
    room = console.width - name_width
    for number, block in enumerate(table.split([GAP + aligned[one].width for one in table.columns], room)):
        rule = Text("─" * (name_width + sum(GAP + aligned[column].width for column in block)), "dim")
        yield from [Text()] * bool(number)
        for from_bottom in range(max(len(aligned[column].heading) for column in block), 0, -1):
            corner = ("Method" if from_bottom == 1 else "").ljust(name_width)
            yield Text(corner + "".join(aligned[c].heading_line(from_bottom) for c in block), "bold")
        for section in table.block(block):
            yield rule
            if section.title:
                yield from Text(printable(section.title), "italic").wrap(console, console.width)
            for line in section.lines:
                name = line.heading
                *above, last = (
                    [name] if cell_len(name) <= name_width else map(str, Text(name).wrap(console, name_width))
                )
                yield from map(Text, above)
                cells = [aligned[column].cell(line.values.get(column.metric, Value())) for column in block]
                yield Text.assemble(set_cell_size(last, name_width), *cells)


def _paragraph(console: Console, text: str, style: str = "") -> Iterator[Text]:
    for number, part in enumerate(Text(printable(text)).wrap(console, max(console.width - 2, 8))):
        yield Text("  " * bool(number) + part.plain, style)


def print_tables(tables: list[Table], console: Console | None = None) -> None:
    console = console or Console()
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = PIPED_WIDTH
    lines: list[Text] = []
    for table in (_fitted(console, one) for one in tables):
        lines += [Text()] * bool(lines)
        lines += [*_paragraph(console, table.title, "bold"), *_grid(console, table), Text()]
        lines += [line for sentence in table.summary for line in _paragraph(console, sentence)]
        if table.advice:
            lines += _paragraph(console, table.advice.sentence)
            lines += [Text(f"  {line}") for line in table.advice.command_lines(console.width - 2)]
        *notes, last = table.footnotes() or [""]
        notes.append(f"{last} {table.hint}".strip())
        lines += [line for note in filter(None, notes) for line in _paragraph(console, note)]
        lines += [line for signature in table.signatures for line in _paragraph(console, signature, "dim")]
    for line in lines:
        line.rstrip()
    console.print(Text("\n").join(lines), soft_wrap=True)
