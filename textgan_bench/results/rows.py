"""One row of a comparison: a label's pooled scores, and its verdict."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from textgan_bench.results.cells import Cell
from textgan_bench.results.selection import Series

STAR = "*"

Verdict = Literal["better", "worse", "no difference", "undecided", "broken", "not comparable"]


class Fault(NamedTuple):
    """A sign that a row is broken, in words."""

    short: str
    full: str  # beside the first row's value


@dataclass
class Row:
    series: Series
    cells: dict[str, Cell]
    starred: bool = False  # sampled at temperature 2/3
    mismatch: str | None = None  # how its conditions differ from the baseline's
    faults: list[Fault] = field(default_factory=list)  # the gravest first
    collapsed: bool = False  # whether one of them is lost variety
    verdict: Verdict | None = None  # the oracle, real text and the baseline have none
    reason: str | None = None
    obstacle: str | None = None  # why it is undecided, where more seeds would not help
    seeds_wanted: int | None = None  # how many in all to try next, where more may help

    @property
    def label(self) -> str:
        return self.series.latest.label + STAR * self.starred

    @property
    def name(self) -> str:
        return self.series.name + STAR * self.starred

    @property
    def is_current(self) -> bool:
        """Whether it shows a method's latest recipe, at temperature 1."""
        return not (self.series.is_anchor or self.series.earlier or self.starred)

    @property
    def competes(self) -> bool:
        """Whether it was measured under the same conditions as the baseline's row."""
        return self.is_current and not self.mismatch

    def mean(self, metric: str) -> float | None:
        return self.cells[metric].mean if metric in self.cells else None
