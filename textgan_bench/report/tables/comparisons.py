"""Comparisons arranged as tables: in full, or in the layout of a paper."""

from dataclasses import replace

from textgan_bench.core.wording import listing
from textgan_bench.report.tables import layout, notes
from textgan_bench.report.tables.columns import all_metrics, main_metrics
from textgan_bench.report.tables.layout import Column, Line, Section, Table, Value, metric_column
from textgan_bench.report.tables.measured import SEEDS, VERDICT, decimals, measured_lines
from textgan_bench.report.tables.summary import advice, excluded, headline, summary
from textgan_bench.results.columns import RATINGS, Columns
from textgan_bench.results.comparison import Comparison
from textgan_bench.results.published import Paper, PaperTable, load_papers
from textgan_bench.results.rows import STAR, Row

Shown = list[tuple[Comparison, list[Row]]]
Quoted = list[tuple[Paper, list[PaperTable]]]


def conditions(comparison: Comparison) -> str:
    selection = comparison.selection
    source = "reference runs, " * (selection.source == "reference")
    return f"{selection.suite}: {source}{selection.budget} budget, {comparison.checkpoint} checkpoint"


def full_table(
    comparisons: list[Comparison],
    published: bool = False,
    details: bool = False,
    metrics: list[str] | None = None,
) -> Table:
    """The verdicts with a few columns or, with `details`, all. `metrics` chooses the columns instead."""
    first = comparisons[0]
    papers = load_papers().values() if published else ()
    quoted = [(paper, tables) for paper in papers if (tables := paper.tables_of(first.selection.suite))]
    columns = metrics or (all_metrics if details else main_metrics)(comparisons)
    shown = [(one, [row for row in one.rows if details or not row.starred]) for one in comparisons]
    table = _table(conditions(first), shown, columns, quoted, details=details, verdicts=True)
    said = summary(first, details)
    said += [
        f"Reference runs: {sentence}"
        for one in comparisons[1:]
        for sentence in [headline(one), *excluded(one.rows)]
    ]
    return replace(
        table,
        summary=said,
        advice=advice(first),
        hint="" if details else "`table --details` shows more.",
        optional=0 if details or metrics or quoted else max(len(columns) - 1, 0),
        key=f"{table.key}-details" if details else table.key,
    )


def paper_tables(comparisons: list[Comparison], style: str, published: bool = False) -> list[Table]:
    """The paper's tables for this suite. A suite that it lacks takes the layouts of one of the same kind."""
    paper = load_papers()[style]
    selection = comparisons[0].selection
    alike = [table for table in paper.tables if (table.suite == "synthetic") == selection.has_oracle]
    originals = paper.tables_of(selection.suite) or paper.tables_of(alike[0].suite)
    return [
        _in_layout(comparisons, paper, original, published and original.suite == selection.suite)
        for original in originals
    ]


def _in_layout(comparisons: list[Comparison], paper: Paper, original: PaperTable, published: bool) -> Table:
    def method(row: Row) -> str:
        return row.series.latest.method + STAR * row.starred

    shown = [
        (
            comparison,
            [row for row in comparison.rows if row.series.is_anchor]
            + [row for wanted in original.rows for row in comparison.rows if method(row) == wanted],
        )
        for comparison in comparisons
    ]
    rows = [row for _, some in shown for row in some]
    known = {metric for row in rows for metric in row.cells} | set(comparisons[0].metrics)
    metrics = [metric for metric in original.metrics if metric in known]
    heading = f"{conditions(comparisons[0])}, laid out as {original.name} of the {paper.name}"
    table = _table(
        heading, shown, metrics, [(paper, [original])] if published else [], paper.dash_for_pretraining
    )
    if missing := [
        comparisons[0].columns[metric].title for metric in original.metrics if metric not in metrics
    ]:
        hint = "Collect them with: textgan-bench rate export" if original.metrics[0] in RATINGS else ""
        table.notes.append(f"These runs have no scores for {listing(missing)}. {hint}".strip())
    absent = [paper.titles[wanted] for wanted in original.rows if wanted not in map(method, rows)]
    if metrics and absent:
        table.notes.append(f"Not run: {listing(absent)}.")
    placed = {id(row.series) for row in rows}
    others = [row.name for one in comparisons for row in one.rows if id(row.series) not in placed]
    if metrics and others:
        table.notes.append(f"Not in this layout, but in --style full: {listing(others)}.")
    said = excluded(rows) if metrics else []
    return replace(table, summary=said, key=f"{table.key} {paper.name} {original.name}")


def _table(
    heading: str,
    shown: Shown,
    metrics: list[str],
    quoted: Quoted,
    dash_for_pretraining: bool = False,
    details: bool = True,
    verdicts: bool = False,
) -> Table:
    everyone = [row for _, rows in shown for row in rows]
    theirs = [metric for _, tables in quoted for table in tables for metric in table.metrics]
    extra = [metric for metric in dict.fromkeys(theirs) if metric not in metrics]
    metrics = metrics + [metric for metric in extra if any(metric in row.cells for row in everyone)]
    infos = Columns({name: info for one, _ in reversed(shown) for name, info in one.columns.items()})
    places = {metric: decimals(metric, infos[metric], everyone) for metric in metrics}
    sections: list[Section] = []
    remarks: list[str] = []
    for comparison, rows in shown if metrics else ():
        selection = comparison.selection
        owner = "Reference runs" if selection.source == "reference" else "Your runs"
        name = f"{owner}, {selection.budget} budget" if quoted or len(shown) > 1 else ""
        sections.append(Section(name, measured_lines(rows, infos, places, dash_for_pretraining, verdicts)))
        prefix = f"{owner}: " if len(shown) > 1 else ""
        remarks += [prefix + note for note in notes.row_notes(comparison, rows, metrics, details)]
    for paper, tables in quoted:
        sections.append(_published_section(paper, tables))
        names = listing(table.name for table in tables)
        said = dict.fromkeys(note for table in tables for note in table.notes)
        remarks.append(" ".join([f"{paper.name}, {names}: {paper.citation}.", *said]))
    columns = (
        [*[Column(VERDICT, "Verdict", words=True)] * verdicts, Column(SEEDS, "Seeds")] if metrics else []
    )
    columns += [metric_column(metric, infos[metric]) for metric in dict.fromkeys(metrics + extra)]
    first = shown[0][0]
    return Table(
        heading,
        columns,
        sections,
        notes=(notes.rules(first, sections) if details else []) + remarks,
        signatures=notes.signatures(everyone, metrics, infos) if details else [],
        legend=notes.legend(first),
        key=f"{first.selection.suite} {first.selection.budget} {first.checkpoint}",
    )


def _published_section(paper: Paper, tables: list[PaperTable]) -> Section:
    lines = []
    for method, name in paper.titles.items():
        values: dict[str, Value] = {}
        for table in tables:
            if method in table.rows and (figures := table.figures(method)):
                values |= dict.fromkeys(table.metrics, Value(layout.DASH))
                values |= {
                    metric: Value(figure.text, marks=layout.UNCHECKED * figure.unchecked)
                    for metric, figure in figures.items()
                }
        if values:
            lines.append(Line(name, values))
    return Section(f"Published in the {paper.name}, not measured here", lines)
