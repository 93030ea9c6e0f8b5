"""The lines of a table that come from runs."""

from textgan_bench.core.score import MetricInfo
from textgan_bench.report.tables import layout
from textgan_bench.report.tables.layout import Line, Value
from textgan_bench.results.columns import FRONTIER_GAIN, RATINGS, Columns
from textgan_bench.results.rows import Row
from textgan_bench.results.verdicts.training import selected_before_training

SEEDS, VERDICT = "seeds", "verdict"
_BEST = "nll_test_best"


def decimals(metric: str, info: MetricInfo, rows: list[Row]) -> int:
    """One precision for a whole column."""
    if info.unit == "count":
        return 0
    if metric in RATINGS:
        return 2
    sizes = [abs(mean) for row in rows if (mean := row.mean(metric)) is not None]
    largest = max(sizes, default=0)
    if info.unit == "seconds":
        return 2 if largest < 10 else 1 if largest < 1000 else 0
    return 3 if largest < 100 else 1 if min(sizes) < 1000 else 0


def number(metric: str, value: float, places: int) -> str:
    if abs(value) >= 1e10:
        return f"{value:.2e}"
    sign = "+" if metric == FRONTIER_GAIN and round(value, places) else ""
    return f"{value:{sign}z,.{places}f}"


def _winners(metric: str, info: MetricInfo, rows: list[Row], places: int) -> list[Row]:
    """The rows to set in bold: those with the best printed mean, if they are the baseline or beat it.

    Any other row may have bought that mean with a loss elsewhere, or by chance.
    """
    scored = [(row, mean) for row in rows if row.competes and (mean := row.mean(metric)) is not None]
    merits = [(row, info.direction * round(mean, places)) for row, mean in scored if not row.faults]
    best = max((merit for _, merit in merits), default=0)
    winners = [row for row, merit in merits if merit == best]
    if len(winners) == len(scored):
        return []
    if metric == FRONTIER_GAIN and best < 0:  # the baseline's selected checkpoint, at zero, beats them all
        return []
    return [row for row in winners if info.is_ranked and row.verdict in (None, "better")]


def _value(row: Row, metric: str, info: MetricInfo, places: int, bold: bool) -> Value:
    cell = row.cells.get(metric)
    if cell is None or cell.mean is None:
        return Value(layout.DASH)
    marks = {
        layout.BETTER: cell.verdict > 0,
        layout.WORSE: cell.verdict < 0,
        layout.BOUND: cell.bound,
        layout.ESTIMATED: cell.estimated,
        layout.PRETRAINING: metric == _BEST and selected_before_training(row.series),
        layout.FEWER_SEEDS: cell.reason is not None,
    }
    margin = (
        ""
        if cell.margin is None or (info.unit == "count" and not cell.margin)
        else number("", cell.margin, places)
    )
    return Value(number(metric, cell.mean, places), margin, "".join(filter(marks.get, marks)), bold)


def measured_lines(
    rows: list[Row], columns: Columns, places: dict[str, int], dash_for_pretraining: bool, verdicts: bool
) -> list[Line]:
    """`places` gives the metrics to show, with each one's decimals. Without `verdicts`, marks stand in."""
    winners = {
        metric: set(map(id, _winners(metric, columns[metric], rows, places[metric]))) for metric in places
    }
    lines = []
    for row in rows:
        values = {
            metric: _value(row, metric, columns[metric], places[metric], id(row) in winners[metric])
            for metric in places
            if metric in row.cells or row.is_current
        }
        if dash_for_pretraining and _BEST in values and selected_before_training(row.series):
            values[_BEST] = Value(layout.DASH, marks=layout.PRETRAINING)
        finished, asked = len(row.series.finished), len(row.series.runs)
        if not row.series.is_anchor or finished < asked:
            values[SEEDS] = Value(str(finished) if finished == asked else f"{finished}/{asked}")
        marks = layout.BROKEN * bool(row.faults) + layout.NOT_COMPARABLE * (
            row.is_current and not row.competes
        )
        if verdicts and not row.series.is_anchor:
            values[VERDICT], marks = Value(row.verdict or "baseline"), "" if row.verdict else marks
        lines.append(Line(row.name, values, marks))
    return lines
