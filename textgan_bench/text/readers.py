"""A corpus file's sentences and classes, whatever its format."""

import re
from collections import Counter
from collections.abc import Iterator

from textgan_bench.core.errors import InputError
from textgan_bench.text.lines import Lines
from textgan_bench.text.section import Format, TextSection
from textgan_bench.text.tables import DEFAULT_COLUMN, delimited_rows, folded, json_rows

Record = tuple[str, str | None]  # a sentence and its class

_FORMATS: dict[str, Format] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}
_LEAF = re.compile(r"\(\d ([^()]+)\)")
_SENTIMENTS = {"(0 ": "negative", "(1 ": "negative", "(2 ": None, "(3 ": "positive", "(4 ": "positive"}
_TREEBANK_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "\\/": "/", "\\*": "*"}


def format_of(lines: Lines) -> Format:
    return _FORMATS.get(lines.suffix, "text")


def records(lines: Lines, section: TextSection, is_train: bool, dropped: Counter[str]) -> Iterator[Record]:
    """Stream the sentences, and count by reason those left out. Only training sentences need a class."""
    kind = section.format or format_of(lines)
    if kind not in ("text", "sst"):
        found = _cells(lines, kind, section, section.label_column if is_train else None, dropped)
    elif is_train and (section.column or section.label_column or section.where):
        raise InputError(
            f"{lines} is read as plain text, which has no columns. "
            "If it is a table, end its name in .csv, .tsv or .jsonl."
        )
    elif kind == "sst":
        found = _trees(lines, dropped)
    else:
        found = ((line, None) for line in lines)
    for text, label in found:
        if text.strip():
            yield text, label
        else:
            dropped["empty"] += 1


def _cells(
    lines: Lines, kind: Format, section: TextSection, label_column: str | None, dropped: Counter[str]
) -> Iterator[Record]:
    columns = [section.column or DEFAULT_COLUMN, *section.where, *([label_column] if label_column else [])]
    wanted = [folded(value) for value in section.where.values()]
    condition = " and ".join(f"{column} = {value}" for column, value in section.where.items())
    for number, (text, *cells) in (json_rows if kind == "jsonl" else delimited_rows)(lines, columns):
        values = [folded(cell) for cell in cells]
        if not text.strip():
            yield "", None
        elif values[: len(wanted)] != wanted:
            dropped[f"without {condition}"] += 1
        elif label_column and not values[-1]:
            raise InputError(f"{lines}, line {number}: the sentence has no class under {label_column!r}.")
        else:
            yield text, values[-1] if label_column else None


def _trees(lines: Lines, dropped: Counter[str]) -> Iterator[Record]:
    """The Stanford Sentiment Treebank: a tree on each line, whose root carries a rating from 0 to 4."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if line[:3] not in _SENTIMENTS:
            raise InputError(f"{lines}, line {number}: not a tree of the Stanford Sentiment Treebank.")
        if (sentiment := _SENTIMENTS[line[:3]]) is None:
            dropped["neutral"] += 1
            continue
        text = " ".join(_LEAF.findall(line))
        for escape, character in _TREEBANK_ESCAPES.items():
            text = text.replace(escape, character)
        yield text, sentiment
