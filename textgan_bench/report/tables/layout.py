"""A table as it will be read, before any one format's markup. Every string in it is plain text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from textwrap import wrap

from textgan_bench.core.score import MetricInfo

BOUND = "≤"
DASH = "–"
BETTER, WORSE, BROKEN, NOT_COMPARABLE, ESTIMATED, PRETRAINING, FEWER_SEEDS, UNCHECKED = "▲▼†≠~§‡?"

# Control codes drive a terminal, and the marks of writing direction reorder the columns beside them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROLS.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


@dataclass(frozen=True)
class Value:
    text: str = ""
    margin: str = ""  # what follows ±
    marks: str = ""
    bold: bool = False


@dataclass(frozen=True)
class Column:
    metric: str
    title: str
    arrow: str = ""
    words: bool = False  # it holds no numbers, and is set flush left

    @property
    def heading(self) -> str:
        return f"{self.title} {self.arrow}".strip()

    def heading_lines(self, width: int) -> list[str]:
        # A no-break space keeps the arrow with the last word.
        heading = f"{printable(self.title)}\xa0{self.arrow}".strip()
        parts = wrap(heading, width, break_long_words=False, break_on_hyphens=False)
        return [part.replace("\xa0", " ") for part in parts]


def metric_column(metric: str, info: MetricInfo) -> Column:
    return Column(metric, info.title, {1: "↑", -1: "↓", 0: ""}[info.direction])


@dataclass(frozen=True)
class Line:
    name: str
    values: dict[str, Value]  # by metric
    marks: str = ""

    @property
    def heading(self) -> str:
        return f"{printable(self.name)} {self.marks}".rstrip()


@dataclass(frozen=True)
class Section:
    title: str
    lines: list[Line]


@dataclass(frozen=True)
class Advice:
    """What to run next. It is for the user, and stays out of a paper."""

    sentence: str
    command: list[str]  # quoted for a shell, in parts between which a line may break

    def command_lines(self, width: int) -> list[str]:
        lines = [""]
        for part in map(printable, self.command):
            if lines[-1] and len(lines[-1]) + len(part) + 3 > width:
                lines[-1:] = [f"{lines[-1]} \\", " "]
            lines[-1] += " " * bool(lines[-1]) + part
        return lines


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    sections: list[Section]
    notes: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)  # the verdicts in words, the answer first
    legend: dict[str, str] = field(default_factory=dict)  # by the marks that each part explains
    advice: Advice | None = None
    hint: str = ""  # on how to see more, for a terminal
    optional: int = 0  # how many of the last columns may be left out to keep it in one block
    key: str = "scores"  # what sets it apart from a document's other tables

    def footnotes(self) -> list[str]:
        """The notes, then in one line the legend of the marks that the columns use."""
        values = [value for column in self.columns for value in self.values(column)]
        used = {mark for value in values for mark in value.marks + "±" * bool(value.margin)}
        used |= {mark for section in self.sections for line in section.lines for mark in line.marks}
        legend = " ".join(meaning for marks, meaning in self.legend.items() if used & set(marks))
        return self.notes + [legend] * bool(legend)

    def fitted(self, width: Callable[[Column], int], room: int) -> Table:
        """Without the optional columns that there is no room for."""
        columns = list(self.columns)
        while len(columns) > len(self.columns) - self.optional and sum(map(width, columns)) > room:
            columns.pop()
        return replace(self, columns=columns)

    def values(self, column: Column) -> list[Value]:
        return [
            line.values.get(column.metric, Value()) for section in self.sections for line in section.lines
        ]

    def block(self, columns: list[Column]) -> list[Section]:
        """The sections without the lines that are empty in these columns."""
        sections = [
            Section(
                section.title,
                [line for line in section.lines if any(c.metric in line.values for c in columns)],
            )
            for section in self.sections
        ]
        return [section for section in sections if section.lines]

    def split(self, widths: list[int], room: int) -> list[list[Column]]:
        """The fewest blocks of columns that fit the room, as even in width as they can be."""

        def fill(limit: int) -> list[list[Column]]:
            blocks: list[list[Column]] = []
            used = 0
            for column, width in zip(self.columns, widths, strict=True):
                if not blocks or used + width > limit:
                    blocks.append([])
                    used = 0
                blocks[-1].append(column)
                used += width
            return blocks

        fewest = len(fill(room))
        return next(blocks for limit in range(min(0, room), room + 1) if len(blocks := fill(limit)) == fewest)
