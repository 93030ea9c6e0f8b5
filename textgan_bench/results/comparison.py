"""Pooled runs, judged against the baseline and against the oracle or real text."""

from dataclasses import dataclass, field

from textgan_bench.results import statistics
from textgan_bench.results.cells import Cell, gain_cell, stored_cells
from textgan_bench.results.columns import CRITERIA, FRONTIER_GAIN, RATINGS, Columns
from textgan_bench.results.ratings import read_sheets, scores_by_item
from textgan_bench.results.record import Checkpoint
from textgan_bench.results.selection import Selection, Series

STAR = "*"
COLLAPSE_SPREADS = 5  # two draws of real text differ by about two of one's spreads


@dataclass
class Row:
    series: Series
    cells: dict[str, Cell]
    starred: bool = False  # sampled at temperature 2/3
    collapsed: bool = False

    @property
    def label(self) -> str:
        return self.series.latest.label + STAR * self.starred

    @property
    def name(self) -> str:
        return self.series.name + STAR * self.starred

    @property
    def competes(self) -> bool:
        """Whether it was measured under the same conditions as the baseline's row."""
        return not (self.series.is_anchor or self.series.earlier or self.starred)

    def mean(self, metric: str) -> float | None:
        return self.cells[metric].mean if metric in self.cells else None


@dataclass
class Comparison:
    selection: Selection
    checkpoint: Checkpoint
    metrics: list[str]  # the suite's columns
    rows: list[Row]
    raters: int = 0
    agreement: dict[str, float | None] = field(default_factory=dict)  # between raters, for each rated metric

    @property
    def columns(self) -> Columns:
        return self.selection.columns

    @property
    def anchor(self) -> Row | None:
        return next((row for row in self.rows if row.series.is_anchor and not row.series.earlier), None)

    @property
    def baseline(self) -> Row | None:
        series = self.selection.baseline
        return next((row for row in self.rows if row.series is series), None)


def compare(selection: Selection, checkpoint: Checkpoint) -> Comparison:
    newest_first = sorted(selection.current, key=lambda series: series.latest.requested, reverse=True)
    metrics = next((series.latest.metrics for series in newest_first if series.latest.metrics), [])
    rows, columns = [], selection.columns
    for series in selection.series:
        rows.append(Row(series, stored_cells(series, checkpoint, columns, starred=False)))
        if FRONTIER_GAIN in metrics and series.finished:
            rows[-1].cells[FRONTIER_GAIN] = gain_cell(series, selection.baseline, checkpoint, columns)
        if cells := stored_cells(series, checkpoint, columns, starred=True):
            rows.append(Row(series, cells, starred=True))
    comparison = Comparison(selection, checkpoint, list(metrics), rows)
    if anchor := comparison.anchor:
        for row in rows:
            row.collapsed = row.series.latest.data == anchor.series.latest.data and _collapsed(
                row, anchor, columns
            )
    if baseline := comparison.baseline:
        rivals = [row for row in rows if row.competes and row is not baseline]
        for metric, cell in baseline.cells.items():
            if columns[metric].is_ranked:
                _test(metric, columns[metric].direction, rivals, cell)
    if checkpoint == "final":  # raters read the final checkpoint's samples
        _add_ratings(comparison)
    return comparison


def _collapsed(row: Row, anchor: Row, columns: Columns) -> bool:
    def beats(metric: str) -> bool:
        ours, theirs = row.mean(metric), anchor.mean(metric)
        return ours is not None and theirs is not None and columns[metric].direction * (ours - theirs) > 0

    def falls(metric: str) -> bool:
        ours, theirs = row.cells.get(metric, Cell()), anchor.cells.get(metric, Cell())
        value = ours.details.get("at_real_size", ours.mean)
        if value is None or theirs.mean is None:
            return False
        return columns[metric].direction * (theirs.mean - value) > COLLAPSE_SPREADS * theirs.details.get(
            "spread", 0
        )

    better = [
        columns[metric] for metric in row.cells if columns[metric].measures == "quality" and beats(metric)
    ]
    # NLL_oracle is at least a model's entropy, so to beat the oracle's is proof enough of less variety.
    if any("oracle" in info.needs for info in better):
        return True
    return bool(better) and any(falls(metric) for metric in row.cells if columns[metric].is_variety)


def _test(metric: str, direction: int, rivals: list[Row], baseline: Cell) -> None:
    tests = []
    for row in rivals:
        cell = row.cells.get(metric, Cell())
        if metric == FRONTIER_GAIN:  # already a paired difference, from the baseline at its best
            differences = list(cell.values.values())
        elif cell.signature == baseline.signature:
            differences = [
                cell.values[seed] - baseline.values[seed] for seed in cell.values.keys() & baseline.values
            ]
        else:
            differences = []
        tests.append((row, cell, differences, statistics.p_value(differences)))
    # A method that could not be tested still counts among the methods.
    corrected = statistics.holm([1.0 if p_value is None else p_value for *_, p_value in tests])
    for (row, cell, differences, uncorrected), p_value in zip(tests, corrected, strict=True):
        if uncorrected is None:
            continue
        cell.p_value = p_value
        if p_value < statistics.LEVEL:
            better = direction * statistics.mean(differences) > 0
            cell.verdict = int(not row.collapsed) if better else -1


def _add_ratings(comparison: Comparison) -> None:
    """A rating's mean and interval are over sentences, each with its raters' mean score."""
    sheets = read_sheets(comparison.selection.folder)
    comparison.raters = len({sheet.rater for sheet in sheets})
    for criterion, metric in zip(CRITERIA, RATINGS, strict=True):
        scores = scores_by_item(sheets, criterion)
        shown = []
        for row in comparison.rows:
            record = row.series.latest
            run = (record.label, record.recipe, record.data)
            items = [item for item in scores if (item.label, item.recipe, item.data) == run]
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
