"""What goes under a table: the meaning of its marks, and all that its numbers leave unsaid."""

import json

from textgan_bench.core.wording import listing
from textgan_bench.report.tables import layout
from textgan_bench.report.tables.layout import Section
from textgan_bench.report.tables.measured import VERDICT
from textgan_bench.results.columns import FRONTIER_GAIN, RATINGS, Columns
from textgan_bench.results.comparison import Comparison
from textgan_bench.results.rows import Row


def baseline_name(comparison: Comparison) -> str:
    return comparison.baseline.name if comparison.baseline else "the baseline"


def legend(comparison: Comparison) -> dict[str, str]:
    """What each mark means."""
    meanings = {
        "±": "Half the 95% interval.",
        layout.BROKEN: "Broken.",
        layout.NOT_COMPARABLE: "Not comparable.",
        layout.ESTIMATED: "Estimated.",
        layout.PRETRAINING: "The best came before adversarial training.",
        layout.UNCHECKED: "Not checked against the paper.",
        layout.BOUND: "An upper bound.",
    }
    tested = f"{layout.BETTER} Better, {layout.WORSE} worse than {baseline_name(comparison)}."
    return {layout.BETTER + layout.WORSE: tested} | {
        mark: f"{mark} {text}" for mark, text in meanings.items()
    }


def rules(comparison: Comparison, sections: list[Section]) -> list[str]:
    """How the numbers and marks in these sections come about."""
    lines = [line for section in sections for line in section.lines]
    values = [value for line in lines for value in line.values.values()]
    baseline, shown = baseline_name(comparison), {metric for line in lines for metric in line.values}
    notes = []
    if any(value.bold for value in values):
        notes.append(f"Bold: the best mean over seeds, if its row is {baseline} or beats it.")
    if any({layout.BETTER, layout.WORSE} & set(value.marks) for value in values):
        notes.append(
            f"{layout.BETTER} and {layout.WORSE} need a verdict of better, worse or broken, and p < 0.05 "
            "in a t-test paired by seed, after Holm's correction."
        )
    if FRONTIER_GAIN in shown:
        near = " near real text's" * bool(comparison.anchor and not comparison.selection.has_oracle)
        notes.append(
            f"{comparison.columns[FRONTIER_GAIN].title}: quality above the temperature curve of "
            f"{baseline} at its selected checkpoint, at equal coverage{near}."
        )
    if VERDICT in shown and comparison.margin:
        notes.append(
            f"Verdicts go by {comparison.columns[comparison.criterion].title}, against both checkpoints of "
            f"{baseline}. A difference of up to {comparison.margin:.2g} counts as none."
        )
    return notes


def row_notes(comparison: Comparison, rows: list[Row], metrics: list[str], details: bool) -> list[str]:
    notes = _outside(rows)
    if any(row.starred for row in rows):
        notes.append("* The same runs, sampled at temperature 2/3.")
    plain = [row for row in rows if not row.starred]
    if details and comparison.checkpoint == "selected":
        rules = [record.training.selected_by for row in plain for record in row.series.finished.values()]
        if any(rules):
            notes.append(f"Checkpoints were selected on validation data, by {listing(filter(None, rules))}.")
    data = comparison.selection.current[0].latest.data
    changes: dict[str, list[str]] = {}
    for row in plain:
        record = row.series.latest
        if row.series.earlier:
            notes.append(f"{row.name}: an earlier recipe{', on other data' * (record.data != data)}.")
        if record.overrides:
            changes.setdefault(settings_text(record.overrides), []).append(row.name)
        failures: dict[str, list[str]] = {}
        for run in row.series.runs.values():
            if run.error is not None:
                failures.setdefault(run.error, []).append(str(run.seed))
        notes += [
            f"{row.name} failed on seed{'s' * (len(seeds) > 1)} {listing(seeds)}: {error}"
            for error, seeds in failures.items()
        ]
    notes += [f"{listing(names)}: --set changed {change}." for change, names in changes.items()]
    columns = comparison.columns
    if not details:  # the summary says why a row lacks the criterion
        methods, others = (
            [row for row in rows if row.is_current],
            [m for m in metrics if m != comparison.criterion],
        )
        return notes + _raters(comparison, metrics) + _gaps(methods, others, columns)
    notes += _shared_device(plain, metrics, columns) + _fewer_real_sentences(comparison, rows, metrics)
    return (
        notes
        + _raters(comparison, metrics)
        + _gaps(rows, metrics, columns)
        + _mixed_signatures(rows, metrics, columns)
    )


def _outside(rows: list[Row]) -> list[str]:
    notes = []
    if names := [row.name for row in rows if row.series.is_outside]:
        notes.append(
            f"{listing(names)}: not trained under the suite's conditions, so only the samples are judged."
        )
    return notes + [
        f"{row.name} is scored at the value {value:g}, its nearest to 1."
        for row in rows
        if (value := row.series.latest.cells_at) != 1
    ]


def _shared_device(rows: list[Row], metrics: list[str], columns: Columns) -> list[str]:
    names = [
        row.name for row in rows if any(run.training.shared_by > 1 for run in row.series.finished.values())
    ]
    if not names or not any(columns[metric].unit == "seconds" for metric in metrics):
        return []
    whose = (
        "Times"
        if len(names) == sum(not row.series.is_anchor for row in rows)
        else f"The times of {listing(names)}"
    )
    return [f"{whose} are inflated: runs shared a device."]


def _fewer_real_sentences(comparison: Comparison, rows: list[Row], metrics: list[str]) -> list[str]:
    anchor = comparison.anchor
    if anchor is None or not any(row is anchor for row in rows):
        return []

    def samples(row: Row, metric: str) -> float:
        return row.cells[metric].details.get("samples", 0) if metric in row.cells else 0

    fewer = [
        metric
        for metric in metrics
        if comparison.columns[metric].size_dependent
        and 0 < samples(anchor, metric) < max(samples(row, metric) for row in rows)
    ]
    if not fewer:
        return []
    return [
        f"{anchor.name} has only {samples(anchor, fewer[0]):,.0f} sentences, fewer than the methods' "
        f"samples, which shifts its {listing(comparison.columns[metric].title for metric in fewer)}."
    ]


def _raters(comparison: Comparison, metrics: list[str]) -> list[str]:
    alphas = [
        f"{comparison.columns[metric].title.lower()} {'undefined' if alpha is None else f'{alpha:z.2f}'}"
        for metric, alpha in comparison.agreement.items()
        if metric in metrics
    ]
    if not alphas:
        return []
    if comparison.raters == 1:
        return ["Ratings from 1 to 5 by one rater, with 95% intervals over sentences."]
    return [
        f"Ratings from 1 to 5 by {comparison.raters} raters, with 95% intervals over sentences. "
        f"Agreement (Krippendorff's alpha): {', '.join(alphas)}."
    ]


def settings_text(settings: dict[str, object]) -> str:
    return ", ".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in settings.items()
    )


def _gaps(rows: list[Row], metrics: list[str], columns: Columns) -> list[str]:
    """The reason for each dash and each seed left out, with cells that share one named together."""
    names: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}
    for row in rows:
        gaps: dict[tuple[str, str], list[str]] = {}
        for metric in metrics:
            cell = row.cells.get(metric)
            if cell is None and row.is_current and row.cells:
                reason = "it was not rated" if metric in RATINGS else "it was not scored"
                gaps.setdefault((layout.DASH, reason), []).append(columns[metric].title)
            elif cell and cell.reason:
                mark = layout.DASH if cell.mean is None else f"{layout.FEWER_SEEDS} Not every seed counts in"
                gaps.setdefault((mark, cell.reason), []).append(columns[metric].title)
        for (mark, reason), titles in gaps.items():
            names.setdefault((mark, reason, tuple(titles)), []).append(row.name)
    return [
        f"{mark} {listing(titles)} of {listing(owners)}: {reason.rstrip('.')}."
        for (mark, reason, titles), owners in names.items()
    ]


def _mixed_signatures(rows: list[Row], metrics: list[str], columns: Columns) -> list[str]:
    rivals = [row for row in rows if row.competes]
    mixed = [columns[metric].title for metric in metrics if len(signatures(rivals, [metric], columns)) > 1]
    if not mixed:
        return []
    return [
        f"Rows differ in the signature of {listing(mixed)}, and are tested only where it is the baseline's."
    ]


def signatures(rows: list[Row], metrics: list[str], columns: Columns) -> list[str]:
    cells = [
        row.cells[metric]
        for metric in metrics
        if columns[metric].measures != "cost"
        for row in rows
        if metric in row.cells
    ]
    return list(dict.fromkeys(cell.signature for cell in cells if cell.signature))
