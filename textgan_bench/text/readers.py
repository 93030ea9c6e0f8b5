"""A corpus file's sentences and classes, whatever its format."""

import re
from collections.abc import Iterator

from textgan_bench.core.errors import InputError
from textgan_bench.text.layout import all_quoted, is_separator, unquoted
from textgan_bench.text.lines import Lines, Tally
from textgan_bench.text.section import Format, TextSection
from textgan_bench.text.tables import Columns, Row, delimited_rows, folded, json_rows

type Record = tuple[str, str | None]  # a sentence and its class

QUOTES_NOTE = "Took the quotes off {n} line{s}: every line has them, as in a CSV file."

_FORMATS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
}
_LEAF = re.compile(r"\(\d ([^()]+)\)")
_SENTIMENTS = {"(0 ": "negative", "(1 ": "negative", "(2 ": None, "(3 ": "positive", "(4 ": "positive"}
_TREEBANK_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "\\/": "/", "\\*": "*"}


def format_of(lines: Lines) -> Format:
    return _FORMATS.get(lines.suffix, "text")


def table_rows(lines: Lines, kind: Format, columns: Columns, tally: Tally) -> Iterator[Row]:
    return json_rows(lines, columns) if kind in ("json", "jsonl") else delimited_rows(lines, columns, tally)


def plain_sentences(lines: Lines, tally: Tally) -> Iterator[str]:
    """The lines of real text, without separators and without quotes that every line has."""
    quoted = all_quoted(lines)
    for line in lines:
        if is_separator(line):
            tally["Dropped {n} separator line{s}."] += 1
        elif quoted and line.strip():
            tally[QUOTES_NOTE] += 1
            yield unquoted(line)
        else:
            yield line


def records(lines: Lines, section: TextSection, split: str, tally: Tally) -> Iterator[Record]:
    """Stream one split's sentences, and count those left out. Only training sentences need a class."""
    kind = section.format or format_of(lines)
    if kind not in ("text", "sst"):
        found = _cells(lines, kind, section, section.label_column if split == "train" else None, tally)
    elif split == "train" and (section.column or section.label_column or section.where):
        raise InputError(
            f"{lines} is read as plain text, which has no columns. "
            "If it is a table, end its name in .csv, .tsv, .json or .jsonl."
        )
    elif kind == "sst":
        found = _trees(lines, tally)
    else:
        texts = lines if getattr(section, split).is_published else plain_sentences(lines, tally)
        found = ((text, None) for text in texts)
    for text, label in found:
        if text.strip():
            yield text, label
        else:
            tally["Dropped {n} sentence{s}: empty."] += 1


def _cells(
    lines: Lines, kind: Format, section: TextSection, label_column: str | None, tally: Tally
) -> Iterator[Record]:
    columns = Columns(section.column, others=(*section.where, *([label_column] if label_column else [])))
    wanted = [folded(value) for value in section.where.values()]
    condition = " and ".join(f"{column} = {value}" for column, value in section.where.items())
    for number, (text, *cells) in table_rows(lines, kind, columns, tally):
        values = [folded(cell) for cell in cells]
        if not text.strip():
            yield "", None
        elif values[: len(wanted)] != wanted:
            tally[f"Dropped {{n}} sentence{{s}}: without {condition}."] += 1
        elif label_column and not values[-1]:
            unit = "item" if kind == "json" else "line"
            raise InputError(f"{lines}, {unit} {number}: the sentence has no class under {label_column!r}.")
        else:
            yield text, values[-1] if label_column else None


def _trees(lines: Lines, tally: Tally) -> Iterator[Record]:
    """The Stanford Sentiment Treebank: a tree on each line, whose root carries a rating from 0 to 4."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if line[:3] not in _SENTIMENTS:
            raise InputError(f"{lines}, line {number}: not a tree of the Stanford Sentiment Treebank.")
        if (sentiment := _SENTIMENTS[line[:3]]) is None:
            tally["Dropped {n} sentence{s}: neutral."] += 1
            continue
        text = " ".join(_LEAF.findall(line))
        for escape, character in _TREEBANK_ESCAPES.items():
            text = text.replace(escape, character)
        yield text, sentiment
