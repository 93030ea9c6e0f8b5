"""The scores of one file of samples, as a table."""

from textgan_bench.core.score import Score
from textgan_bench.report.tables.layout import DASH, Line, Section, Table, Value, metric_column
from textgan_bench.results.columns import Columns


def score_table(name: str, against: str, scores: dict[str, Score], infos: Columns) -> Table:
    columns = [metric_column(id, infos[id]) for id in scores]
    values = {id: Value(DASH if one.value is None else f"{one.value:z.4f}") for id, one in scores.items()}
    notes = [
        f"{infos[id].title}: standard error {one.details['spread']:z.4f}; "
        f"real against real text gives {one.details['floor']:z.4f}."
        for id, one in scores.items()
        if "floor" in one.details
    ]
    signatures = [one.signature for one in scores.values()]
    return Table(
        f"Samples against {against}", columns, [Section("", [Line(name, values)])], notes, signatures
    )
