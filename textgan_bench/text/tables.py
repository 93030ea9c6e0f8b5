"""Named columns from CSV, TSV and JSON Lines files."""

import csv
import json
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any
from unicodedata import normalize

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.text.lines import Lines

Row = tuple[int, list[str]]  # a line number, and a cell for each column that was asked for

DEFAULT_COLUMN = "text"

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # a table of one column has none, and its commas are text
_HEAD = 50  # lines in which a header is looked for


def folded(name: object) -> str:
    """Names, classes and filter values match whatever their case, spacing and Unicode form."""
    return " ".join(normalize("NFKC", str(name)).split()).casefold()


def delimited_rows(lines: Lines, columns: Sequence[str]) -> Iterator[Row]:
    start, separator, header = _header(lines, columns)
    names = [folded(cell) for cell in header]
    for column in columns:
        if names.count(folded(column)) > 1:
            raise InputError(f"{lines} has several columns named {column!r}. Rename all but one.")
    places = [names.index(folded(column)) for column in columns]
    # Spreadsheets quote the cells of a TSV file. Scripts seldom do, and then a quotation mark is text.
    quoted = separator != "\t" or _is_well_quoted(lines, start)
    reader = _reader(lines, start, separator, quoted)
    number = start + 1
    try:
        for cells in reader:
            if len(cells) > len(header) and "".join(cells[len(header) :]).strip():
                raise InputError(
                    f"{lines}, line {number}: {len(cells)} cells under a header of {len(header)}. "
                    f"Put text that contains {separator!r} in double quotes."
                )
            if cells != header:  # joined files repeat it
                yield number, [cells[place] if place < len(cells) else "" for place in places]
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{lines}, line {number}: a quoted cell does not end as it should ({error}). "
            "Put the whole cell in double quotes, and double those inside it."
        ) from None


def _reader(lines: Lines, start: int, separator: str, quoted: bool) -> Any:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    body = islice(lines, start, None)
    return csv.reader(body, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)


def _is_well_quoted(lines: Lines, start: int) -> bool:
    try:
        deque(_reader(lines, start, "\t", quoted=True), maxlen=0)
    except csv.Error:
        return False
    return True


def _header(lines: Lines, columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """The line that names the columns, below any title: its number, separator and cells."""
    head = list(islice(lines, _HEAD))
    readings = [
        (number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(head, 1)
        for separator in _NO_SEPARATOR + _SEPARATORS
        if line.strip() and (separator in line or separator == _NO_SEPARATOR)
    ]
    if not readings:
        raise InputError(f"{lines} is empty.")

    def likeness(reading: tuple[int, str, list[str]]) -> tuple[int, bool]:
        names = {folded(cell) for cell in reading[2]} - {""}
        return sum(folded(column) in names for column in columns), len(names) > 1

    number, separator, cells = max(readings, key=likeness)
    _check_names(lines, columns, cells)
    return number, separator, cells


def _check_names(lines: Lines, columns: Sequence[str], names: Sequence[str]) -> None:
    known = [name.strip() for name in names if name.strip()]
    for column in columns:
        if folded(column) not in map(folded, known):
            shown = [repr(name[:40])[1:-1] for name in known[:30]]
            hint = (
                " The text is read from it unless --column names another." if column == DEFAULT_COLUMN else ""
            )
            raise InputError(f"{lines}: {unknown('column', column, shown)}{hint}")


def json_rows(lines: Lines, columns: Sequence[str]) -> Iterator[Row]:
    wanted = [folded(column) for column in columns]
    names: dict[str, None] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except ValueError, RecursionError:
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{lines}, line {number}: not JSON Lines, where each line is one whole object.")
        names |= dict.fromkeys(record)
        values = {folded(key): value for key, value in record.items()}
        cells = [record.get(column, values.get(key)) for column, key in zip(columns, wanted, strict=True)]
        yield number, [_as_text(cell, lines, number) for cell in cells]
        if number == _HEAD * 20:  # a mistyped key need not wait for the end of a large file
            _check_names(lines, columns[:1], list(names))
    if names:
        _check_names(lines, columns, list(names))


def _as_text(value: object, lines: Lines, number: int) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{lines}, line {number}: found a list or an object where text should be.")
    text = "" if value is None else str(value)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{lines}, line {number}: a \\u escape gives only half of a character.") from None
    return text
