"""A table as it will be read, before any one format's markup. Every string in it is plain text."""

import re
from dataclasses import dataclass, field
from textwrap import wrap

from textgan_bench.core.score import MetricInfo

DASH = "–"
BETTER, WORSE, COLLAPSED, ESTIMATED, PRETRAINING, FEWER_SEEDS, UNCHECKED = "▲▼†~§‡?"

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
class Table:
    title: str
    columns: list[Column]
    sections: list[Section]
    notes: list[str] = field(default_factory=list)
    signatures: list[str] = field(default_factory=list)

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
