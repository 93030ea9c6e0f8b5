"""Comparisons arranged as tables."""

from textgan_bench.report import notes
from textgan_bench.report.layout import Column, Section, Table
from textgan_bench.report.measured import SEEDS, decimals, measured_lines
from textgan_bench.results.columns import direction, title
from textgan_bench.results.comparison import Comparison


def full_table(comparisons: list[Comparison]) -> Table:
    first = comparisons[0]
    metrics = first.metrics
    rows = [row for comparison in comparisons for row in comparison.rows]
    places = {metric: decimals(metric, rows) for metric in metrics}
    sections = [Section("", measured_lines(comparison.rows, places)) for comparison in comparisons]
    columns = [Column(metric, title(metric), " ↑↓"[direction(metric)].strip()) for metric in metrics]
    return Table(
        f"{first.selection.suite}: {first.selection.budget} budget, {first.checkpoint} checkpoint",
        [Column(SEEDS, "Seeds"), *columns],
        sections,
        notes.legend(first, sections) + notes.row_notes(first, first.rows, metrics),
        notes.signatures(rows, metrics),
    )
