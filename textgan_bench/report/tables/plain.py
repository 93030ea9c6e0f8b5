"""Tables as Markdown, and rows as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

from textgan_bench.report.tables.layout import Table, Value, printable
from textgan_bench.report.tables.notes import settings_text
from textgan_bench.results.entries import KEYS


def _escaped(text: str) -> str:
    # An underscore inside a word is not markup; a colon or full stop matters where it would start a link.
    special = r"[\\`*\[\]<>|&$~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+]|(?<=\d)[.)](?= )"
    return re.sub(special, r"\\\g<0>", printable(text))


def _cell(value: Value) -> str:
    text = f"**{value.text}**" if value.bold else value.text
    return " ".join(filter(None, [text, value.margin and f"± {value.margin}", _escaped(value.marks)]))


def markdown(table: Table) -> str:
    rows = [
        ["Method", *(_escaped(column.heading) for column in table.columns)],
        [":--", *(":--" if column.words else "--:" for column in table.columns)],
    ]
    for section in table.block(table.columns):
        if section.title:
            rows.append([f"*{_escaped(section.title)}*", *[""] * len(table.columns)])
        for line in section.lines:
            cells = [_cell(line.values.get(column.metric, Value())) for column in table.columns]
            rows.append([_escaped(line.heading), *cells])
    parts = [
        f"**{_escaped(table.title)}**",
        "\n".join(f"| {' | '.join(row)} |" for row in rows) if table.columns else "",
        *map(_escaped, table.summary),
        _escaped(table.advice.sentence) if table.advice else "",
        f"    {printable(' '.join(table.advice.command))}" if table.advice else "",
        "\n".join(f"- {_escaped(note)}" for note in table.footnotes()),
        "\n".join(f"    {printable(signature)}" for signature in table.signatures),
    ]
    if table.signatures:  # without a paragraph between, they would continue the last note
        parts.insert(-1, "Signatures:")
    return "\n\n".join(filter(None, parts))


def _inert(cell: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(cell, str):
        return cell
    # Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
    text = re.sub(r";(?=[\"]*[=+\-@])", "; ", printable(cell))
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def entries_csv(entries: list[dict[str, Any]]) -> str:
    flat = [entry | {"overrides": settings_text(entry.get("overrides", {}))} for entry in entries]
    return csv_text([KEYS, *([entry.get(key) for key in KEYS] for entry in flat)])
