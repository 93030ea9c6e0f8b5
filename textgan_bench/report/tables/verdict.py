"""A comparison in plain words. It claims only what the tests in the table support."""

from textgan_bench.report.tables.notes import listing
from textgan_bench.results.cells import Cell
from textgan_bench.results.columns import FRONTIER_GAIN, Columns
from textgan_bench.results.comparison import Comparison
from textgan_bench.results.rows import Row

_BUDGETS = {
    "smoke": "The smoke budget only shows that the code runs. Its scores mean nothing.",
    "quick": "The quick budget trains small models briefly, so it settles nothing about a paper's claims.",
}


def verdict(comparison: Comparison) -> list[str]:
    """The answer to "is anything better than the baseline?", then what qualifies it."""
    baseline = comparison.baseline
    rivals = [row for row in comparison.rows if row.competes and row.series.finished and row is not baseline]
    if baseline is None or not baseline.series.finished:
        sentences = ["There is no finished run of the baseline, so no method can be judged against it."]
    elif not rivals:
        sentences = [f"Only {baseline.name} has finished, so there is nothing to compare yet."]
    else:
        sentences = _at_equal_coverage(rivals, baseline) + _at_temperature_one(
            rivals, baseline, comparison.columns
        )
    if collapsed := [row.name for row in comparison.rows if row.collapsed]:
        anchor = "the oracle" if comparison.selection.has_oracle else "real text"
        sentences.append(
            f"Collapsed: {listing(collapsed)}. To beat {anchor} on quality with less variety is no gain."
        )
    failed = [
        series.name for series in comparison.selection.current if len(series.finished) < len(series.runs)
    ]
    if failed:
        sentences.append(f"Runs of {listing(failed)} failed, and count in no score.")
    caveat = _BUDGETS.get(comparison.selection.budget)
    return [*sentences, caveat] if caveat else sentences


def _at_equal_coverage(rivals: list[Row], baseline: Row) -> list[str]:
    gains = [(row, row.cells.get(FRONTIER_GAIN, Cell())) for row in rivals]

    def named(pairs: list[tuple[Row, Cell]]) -> str:
        return listing(f"{row.name} ({cell.mean:+z.3f})" for row, cell in pairs)

    measured = [(row, cell) for row, cell in gains if cell.mean is not None]
    better = [pair for pair in measured if pair[1].verdict > 0]
    worse = [pair for pair in measured if pair[1].verdict < 0]
    unsettled = [pair for pair in measured if not pair[1].verdict]
    if better:
        verb = "beats" if len(better) == 1 else "beat"
        sentences = [f"{named(better)} {verb} {baseline.name} in quality at equal coverage."]
    elif not any(cell.p_value is not None for row in rivals for cell in row.cells.values()):
        sentences = [
            f"There are too few seeds to call any method better than {baseline.name}. Use --seeds 3 or more."
        ]
    else:
        sentences = [f"No method is shown to beat {baseline.name} in quality at equal coverage."]
    if worse:
        sentences.append(f"Changing the temperature of {baseline.name} does better than {named(worse)}.")
    if unsettled:
        sentences.append(f"These runs do not settle the frontier gain of {named(unsettled)}.")
    if unmeasured := [row.name for row, cell in gains if cell.mean is None]:
        sentences.append(f"There is no frontier gain for {listing(unmeasured)}.")
    return sentences


def _at_temperature_one(rivals: list[Row], baseline: Row, columns: Columns) -> list[str]:
    sentences = []
    for row in rivals:
        cells = {
            metric: cell
            for metric, cell in row.cells.items()
            if columns[metric].is_ranked and metric != FRONTIER_GAIN
        }
        parts = [
            f"{word} on {listing(titles)}"
            for word, sign in (("better", 1), ("worse", -1))
            if (titles := [columns[metric].title for metric, cell in cells.items() if cell.verdict == sign])
        ]
        if parts:
            sentences.append(
                f"At temperature 1, against {baseline.name}, {row.name} is {', but '.join(parts)}."
            )
    return sentences
