"""The scores of files of samples, as a table with a row for each."""

from textgan_bench.core.score import Score
from textgan_bench.report.tables.layout import DASH, Line, Section, Table, Value, metric_column
from textgan_bench.results.columns import Columns


def score_table(against: str, files: dict[str, dict[str, Score]], infos: Columns) -> Table:
    columns = [metric_column(id, infos[id]) for id in next(iter(files.values()))]
    lines = [Line(name, {id: _value(one) for id, one in scores.items()}) for name, scores in files.items()]
    notes = [
        f"{infos[id].title}{f' of {name}' if len(files) > 1 else ''}: "
        f"standard error {one.details['spread']:z.4f}; "
        f"real against real text gives {one.details['floor']:z.4f}."
        for name, scores in files.items()
        for id, one in scores.items()
        if "floor" in one.details
    ]
    signatures = dict.fromkeys(one.signature for scores in files.values() for one in scores.values())
    return Table(f"Samples against {against}", columns, [Section("", lines)], notes, list(signatures))


def _value(score: Score) -> Value:
    return Value(DASH if score.value is None else f"{score.value:z.4f}")
