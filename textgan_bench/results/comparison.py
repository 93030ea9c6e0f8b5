"""Pooled runs, judged against the baseline and against the oracle or real text."""

from dataclasses import dataclass, field, replace

from textgan_bench.core.errors import unknown
from textgan_bench.results import statistics
from textgan_bench.results.cells import Cell, gain_cell, stored_cells
from textgan_bench.results.columns import CRITERIA, FRONTIER_GAIN, RATINGS, Columns
from textgan_bench.results.ratings import read_sheets, scores_by_item
from textgan_bench.results.record import Checkpoint
from textgan_bench.results.rows import Row
from textgan_bench.results.selection import Selection
from textgan_bench.results.verdicts.judging import judge


@dataclass
class Comparison:
    selection: Selection
    checkpoint: Checkpoint
    metrics: list[str]  # the suite's columns
    rows: list[Row]
    margin: float = 0.0  # the largest difference in the criterion that is too small to matter
    raters: int = 0
    agreement: dict[str, float | None] = field(default_factory=dict)  # between raters, for each rated metric

    @property
    def columns(self) -> Columns:
        return self.selection.columns

    @property
    def criterion(self) -> str:
        """The one metric that decides the verdicts."""
        return self.selection.newest.criterion

    @property
    def anchor(self) -> Row | None:
        return next((row for row in self.rows if row.series is self.selection.anchor), None)

    @property
    def baseline(self) -> Row | None:
        return next((row for row in self.rows if row.series is self.selection.baseline), None)


def compare(selection: Selection, checkpoint: Checkpoint) -> Comparison:
    newest_first = sorted(selection.current, key=lambda series: series.latest.requested, reverse=True)
    metrics = next((series.latest.metrics for series in newest_first if series.latest.metrics), [])
    rows, columns = [], selection.columns
    for series in selection.series:
        rows.append(Row(series, stored_cells(series, checkpoint, columns, starred=False)))
        if FRONTIER_GAIN in metrics and series.finished:
            rows[-1].cells[FRONTIER_GAIN] = gain_cell(series, selection, checkpoint)
        if cells := stored_cells(series, checkpoint, columns, starred=True):
            rows.append(Row(series, cells, starred=True))
    comparison = Comparison(selection, checkpoint, list(metrics), rows)
    judge(comparison)
    if checkpoint == "final":  # raters read the final checkpoint's samples
        _add_ratings(comparison)
    return comparison


def with_labels(comparisons: list[Comparison], labels: list[str]) -> list[Comparison]:
    """Only these rows, the first and the baseline's. They were judged among all, so no choice wins a test."""
    known = {row.series.latest.label for comparison in comparisons for row in comparison.rows}
    for label in set(labels) - known:
        raise unknown("method", label, known)

    def rows(one: Comparison) -> list[Row]:
        always = (one.selection.anchor, one.selection.baseline)
        return [row for row in one.rows if row.series.latest.label in labels or row.series in always]

    return [replace(one, rows=rows(one)) for one in comparisons] if labels else comparisons


def _add_ratings(comparison: Comparison) -> None:
    """A rating's mean and interval are over sentences, each with its raters' mean score."""
    sheets = read_sheets(comparison.selection.folder)
    comparison.raters = len({sheet.rater for sheet in sheets})
    for criterion, metric in zip(CRITERIA, RATINGS, strict=True):
        scores = scores_by_item(sheets, criterion)
        shown = []
        for row in comparison.rows:
            runs = {(record.label, record.recipe, record.data) for record in row.series.runs.values()}
            items = [item for item in scores if (item.label, item.recipe, item.data) in runs]
            if row.starred or not items:
                continue
            means = {item: statistics.mean(scores[item]) for item in items}
            seeds = {item.seed for item in items}
            row.cells[metric] = Cell(
                mean=statistics.mean([*means.values()]),
                margin=statistics.margin([*means.values()]),
                values={seed: statistics.mean([means[i] for i in items if i.seed == seed]) for seed in seeds},
                details={"sentences": len(items), "ratings": sum(len(scores[item]) for item in items)},
            )
            shown += [scores[item] for item in items]
        if shown:
            comparison.metrics.append(metric)
            comparison.agreement[metric] = statistics.agreement(shown)
