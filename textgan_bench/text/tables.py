"""Named columns from CSV, TSV, JSON and JSON Lines files."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple
from unicodedata import normalize

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.text import limits
from textgan_bench.text.lines import Lines, Tally, without_colours
from textgan_bench.text.tokenizers import is_smiles

type Row = tuple[int, list[str]]  # a line's or item's number, and a cell for each column that was asked for

DEFAULT_COLUMN = "text"
BLANK_LINE = "\n"  # as a cell of a table with one column, where "" is a cell that was written empty

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"  # a table of one column has none, and its commas are text
_HEAD = 50  # lines in which a header is looked for
_TITLE_LINES = 5  # most lines above a header that has to be guessed
_JSON_HEAD = 1_000  # items in which keys are looked for
_NAME = re.compile(r"\w[\w.:-]*(?: \w+){0,2}(?<![.:])")
_USUAL_NAME = re.compile(
    r"0|x|(?:[\w.:-]+ |\S*_)?(?:text|sentence|sample|output|generation|completion|response|prediction"
    r"|hypothesis|review|caption|content|line|word|name|title|smile|molecule|sequence)s?"
)


@dataclass(frozen=True)
class Columns:
    """The columns to read: the one with the text, then the `others`."""

    text: str | None = None  # if None, the first of `preferred` that is there, or else the only column
    preferred: tuple[str, ...] = (DEFAULT_COLUMN,)
    in_every_item: bool = False  # whether a JSON object without the text's key is an error
    others: tuple[str, ...] = ()

    @property
    def text_names(self) -> tuple[str, ...]:
        return (self.text,) if self.text else self.preferred

    def among(self, names: Iterable[str], lines: Lines) -> list[str]:
        """The columns to read from a file that has these names."""
        known = [name.strip() for name in names if name.strip()]
        present = set(map(folded, known))
        only = known if self.text is None and len(present) == 1 else []
        text = next((name for name in (*self.text_names, *only) if folded(name) in present), None)
        columns = [text or self.text_names[0], *self.others]
        for column in columns:
            if folded(column) not in present:
                shown = [repr(name[:40])[1:-1] for name in known[:30]]
                hint = "" if text or self.text else " Name the one that holds the text with --column."
                raise InputError(f"{lines}: {unknown('column', column, shown)}{hint}")
        return columns


class _Header(NamedTuple):
    line: int  # 0 if the table has none
    separator: str
    cells: list[str]


def folded(name: object) -> str:
    """Normalise case, spacing and Unicode form, for matching column names, classes and filter values."""
    return " ".join(normalize("NFKC", str(name)).split()).casefold()


def delimited_rows(lines: Lines, columns: Columns, tally: Tally) -> Iterator[Row]:
    header = _header(lines, columns)
    above = islice(lines, max(header.line - 1, 0))
    tally["Left out {n} line{s} above the header."] += sum(not line.isspace() for line in above)
    names, width = [folded(cell) for cell in header.cells], len(header.cells)
    wanted = columns.among(header.cells, lines)
    for column in wanted:
        if names.count(folded(column)) > 1:
            raise InputError(f"{lines} has several columns named {column!r}. Rename all but one.")
    places = [names.index(folded(column)) for column in wanted]
    # Spreadsheets quote the cells of a TSV file. Scripts seldom do, and then a quotation mark is text.
    quoted = (header.separator != "\t" and not (width == 1 and lines.is_tsv)) or _is_quoted(lines, header)
    for number, cells, source in _parsed(lines, header, quoted):
        if "".join(cells[width:]).strip():
            raise InputError(
                f"{lines}, line {number}: {len(cells)} cells under a header of {width}. "
                f"Put text that contains {header.separator!r} in double quotes."
            )
        if _are_rows(source, header):
            raise InputError(
                f"{lines}, line {number}: a double quote opens a cell that takes in the {len(source) - 1} "
                "rows below it. Put the whole cell in double quotes, and double those inside it."
            )
        if len(source) > 1:
            tally["Read {n} quoted cell{s} of several lines as one sentence each."] += 1
        if width > 1 and not "".join(cells).strip():
            continue
        if header.line and cells == header.cells:  # as in files that were joined
            tally["Left out {n} repeat{s} of the header."] += 1
        elif cells:
            yield number, [cells[place] if place < len(cells) else "" for place in places]
        else:
            yield number, [BLANK_LINE]


def _parsed(lines: Lines, header: _Header, quoted: bool) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's first line number, its cells and the lines that it came from."""
    source: list[str] = []

    def body() -> Iterator[str]:
        for line in islice(lines, header.line, None):
            source.append(line)
            yield line

    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(
        body(), delimiter=header.separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    number = header.line + 1
    try:
        for cells in reader:
            yield number, cells, source
            number += len(source)
            source = []
    except csv.Error as error:
        raise InputError(
            f"{lines}, line {number}: a quoted cell does not end as it should ({error}). "
            "Put the whole cell in double quotes, and double those inside it."
        ) from None


def _is_quoted(lines: Lines, header: _Header) -> bool:
    """Whether a TSV file's quotes are those that a spreadsheet writes."""
    bare_quote = escaped = False
    try:
        for _, cells, source in _parsed(lines, header, quoted=True):
            if _are_rows(source, header):
                return False
            if len(source) > 1 or '""' in source[0]:
                escaped = True
            elif '"' in source[0]:
                bare_quote |= any('"' in cell for cell in cells)
    except InputError:
        return False
    return escaped or not bare_quote


def _are_rows(source: Sequence[str], header: _Header) -> bool:
    """Whether the lines of one quoted cell each look like a whole row, as after a stray quote."""
    width = len(header.cells)
    if len(source) == 1 or width == 1:
        return False
    rows = [line.split(header.separator) for line in source if line.strip()]
    if header.separator == "\t":
        return all(len(row) == width for row in rows)
    # Text has commas too, so it takes a column of numbers to tell.
    return all(len(row) >= width for row in rows) and any(
        all(row[place].strip().isdecimal() for row in rows) for place in (0, -1)
    )


def _header(lines: Lines, columns: Columns) -> _Header:
    """The line that names the columns, below any title."""
    head = list(islice(lines, _HEAD))
    readings = [
        _Header(number, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(head, 1)
        for separator in _NO_SEPARATOR + _SEPARATORS
        if line.strip() and (separator in line or separator == _NO_SEPARATOR)
    ]
    if not readings:
        raise InputError(f"{lines} is empty.")
    wanted = {folded(name) for name in (*columns.text_names, *columns.others)}

    def match_score(reading: _Header) -> tuple[int, bool]:
        names = {folded(cell) for cell in reading.cells} - {""}
        return len(wanted & names), len(names) > 1

    best = max(readings, key=match_score)
    unnamed = not (columns.text or columns.others)
    by_default = unnamed and columns.preferred == (DEFAULT_COLUMN,)
    if match_score(best)[0] and not (by_default and _is_data_row(best, readings)):
        return best
    return _unnamed_header(lines, readings, may_be_absent=unnamed)


def _is_data_row(reading: _Header, readings: Sequence[_Header]) -> bool:
    """Whether a line with the cell "text" is a row of the table, and not a header below a title."""
    alike = [one for one in readings if one.separator == reading.separator]
    above = alike[: alike.index(reading)]
    if reading.separator == _NO_SEPARATOR:
        return len(above) > _TITLE_LINES
    below = next((one.line for one in readings if one.line > reading.line), None)
    if reading.line > readings[0].line and below and all(one.line != below for one in alike):
        return True  # a sentence with commas, in a table of one column
    return any(
        len(one.cells) == len(reading.cells) and all(cell[:1].isalpha() for cell in one.cells[1:])
        for one in above
    )


def _unnamed_header(lines: Lines, readings: Sequence[_Header], may_be_absent: bool) -> _Header:
    """The header of a table with none of the expected names, which may have one column and no header."""
    first, *rest = whole = [reading for reading in readings if reading.separator == _NO_SEPARATOR]
    split = [reading for reading in readings if len(reading.cells) > 1]

    def is_table(reading: _Header) -> bool:
        below = sum(one.separator == reading.separator and one.line >= reading.line for one in split)
        return below > 0.8 * sum(one.line >= reading.line for one in whole)

    tables = [reading for reading in split if reading.line <= first.line + _TITLE_LINES and is_table(reading)]
    for table in tables:
        names = [cell.strip() for cell in table.cells if cell.strip()]
        is_named = names and all(map(_NAME.fullmatch, names)) and not any(map(str.isdecimal, names[:-1]))
        if is_named and (table.line == first.line or table.line < whole[-1].line):
            return table
    name = first.cells[0].strip()
    if tables and tables[0].line == first.line:
        raise InputError(
            f"{lines} has no header: line {first.line} does not name its columns. "
            f"Add one with a column {DEFAULT_COLUMN}, or end the name in .txt if each line is one sentence."
        )
    if not may_be_absent or _USUAL_NAME.fullmatch(folded(name)):
        return first
    if not _NAME.fullmatch(name) or is_smiles(name):
        return _Header(0, _NO_SEPARATOR, [DEFAULT_COLUMN])
    sentences = sum(" " in one.cells[0] or is_smiles(one.cells[0]) for one in rest)
    if " " not in name and 2 * sentences > len(rest):
        return first
    raise InputError(
        f"{lines}, line {first.line}: {name!r} may be a header or text. If it is a header, give "
        f"--column {name!r}. If not, add a first line that says {DEFAULT_COLUMN}."
    )


def json_rows(lines: Lines, columns: Columns) -> Iterator[Row]:
    """Items are numbered by their line in JSON Lines, and from 1 in plain JSON."""
    unit, items = _json_items(lines, columns)
    head = list(islice(items, _JSON_HEAD))
    keys = dict.fromkeys(key for _, item in head if isinstance(item, dict) for key in item)
    wanted = columns.among(keys or columns.text_names[:1], lines)
    spellings = {folded(key): key for key in keys}
    wanted = [column if column in keys else spellings.get(folded(column), column) for column in wanted]
    for number, item in chain(head, items):
        if not isinstance(item, dict):
            item = {wanted[0]: item}
        elif any(column not in item for column in wanted):
            values = {folded(key): value for key, value in item.items()}
            if columns.in_every_item and folded(wanted[0]) not in values:
                raise InputError(
                    f"{lines}, {unit} {number} has no key {wanted[0]!r}. Remove it or, "
                    "if it is an empty sample, give it an empty text."
                )
            item = {column: values.get(folded(column)) for column in wanted}
        yield number, [_as_text(item.get(column), f"{lines}, {unit} {number}") for column in wanted]


def _json_items(lines: Lines, columns: Columns) -> tuple[str, Iterator[tuple[int, Any]]]:
    """A file is JSON Lines if its first line is a whole value and more lines follow."""
    filled = ((number, line) for number, line in enumerate(lines.of_any_length(), 1) if line.strip())
    start = list(islice(filled, 2))
    if not start:
        raise InputError(f"{lines} is empty.")
    if len(start) == 2 and _is_json(start[0][1]):
        return "line", ((number, _decoded(line, lines, number)) for number, line in chain(start, filled))
    return "item", enumerate(
        _document_items(_decoded("".join(lines.of_any_length()), lines, 1), lines, columns), 1
    )


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError, RecursionError:
        return False
    return True


def _decoded(text: str, lines: Lines, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        problem = f"line {first_line + error.lineno - 1}: not JSON or JSON Lines ({error.msg})"
    except ValueError, RecursionError:
        problem = f"line {first_line}: the JSON nests too deeply, or a number is too long"
    raise InputError(f"{lines}, {problem}.")


def _document_items(document: Any, lines: Lines, columns: Columns) -> list[Any]:
    """The items of a plain JSON file: a list, an object with one, or an object with one for each column."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    strings = {folded(key) for key, value in document.items() if isinstance(value, str)}
    if not lists or strings.intersection(map(folded, columns.text_names)):  # one line of JSON Lines
        return [document]
    of_text = [one for one in lists.values() if any(isinstance(item, str | dict) for item in one)]
    is_named = not {folded(name) for name in columns.text_names}.isdisjoint(map(folded, lists))
    if len(of_text) <= 1 and not (is_named and columns.others):
        return of_text[0] if of_text else []
    spellings = {folded(key): key for key in lists}
    keys = [spellings[folded(column)] for column in columns.among(lists, lines)]
    if len({len(lists[key]) for key in keys}) > 1:
        raise InputError(f"{lines}: the lists {' and '.join(keys)} differ in length.")
    return [dict(zip(keys, row, strict=True)) for row in zip(*(lists[key] for key in keys), strict=True)]


def _as_text(value: object, place: str) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{place}: found a list or an object where text should be.")
    text = "" if value is None else str(value)
    if len(text) > limits.LINE_CHARACTERS:
        raise InputError(f"{place}: a sentence may have {limits.LINE_CHARACTERS:,} characters at most.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{place}: a \\u escape gives only half of a character.") from None
    return without_colours(text)
