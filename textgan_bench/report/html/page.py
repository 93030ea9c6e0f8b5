"""The report: one HTML page that needs no other file, no script and no network."""

from base64 import b64encode
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from textgan_bench.report.plots.curves import logged_metrics, plot_curves
from textgan_bench.report.plots.figures import file_content
from textgan_bench.report.plots.frontiers import plot_frontier
from textgan_bench.report.tables.comparisons import conditions, full_table
from textgan_bench.report.tables.layout import Column, Table, Value, printable
from textgan_bench.report.tables.notes import settings_text
from textgan_bench.report.tables.summary import reasons, summary
from textgan_bench.results.cells import seed_frontiers
from textgan_bench.results.columns import DISCRIMINATOR_AUC
from textgan_bench.results.comparison import Comparison, compare
from textgan_bench.results.record import Checkpoint
from textgan_bench.results.selection import Series
from textgan_bench.results.store import SKETCHES

SAMPLES_SHOWN = 8
ROOM = 125  # characters that fit across the page


@dataclass(frozen=True)
class Excerpt:
    name: str
    seed: int
    lines: list[tuple[str | None, str]]  # a sketch, if there is one, and a sentence


def _excerpt(series: Series) -> Excerpt | None:
    """The first samples of the first seed: nobody picks them."""
    for seed, lines in series.samples(SKETCHES).items():
        pairs = [line.partition("\t") for line in lines[:SAMPLES_SHOWN]]
        return Excerpt(series.name, seed, [(sketch, sentence) for sketch, _, sentence in pairs])
    for seed, lines in series.samples().items():
        return Excerpt(series.name, seed, [(None, line) for line in lines[:SAMPLES_SHOWN]])
    return None


def _plots(comparison: Comparison) -> dict[str, str]:
    """Each plot's SVG in base 64, by its description."""
    selection, plots = comparison.selection, {}
    if any(seed_frontiers(series, comparison.checkpoint) for series in selection.current):
        plots["Quality against coverage"] = plot_frontier(selection, comparison.checkpoint)
    for metric in logged_metrics(selection):
        if metric in ("nll_oracle", "nll_test", "jsd_token", DISCRIMINATOR_AUC):
            plots[f"{selection.columns[metric].title} during training"] = plot_curves(
                selection, metric, "epochs"
            )
    return {name: b64encode(file_content(figure, "svg")).decode() for name, figure in plots.items()}


def _blocks(table: Table) -> list[list[Column]]:
    def width(column: Column) -> int:
        cells = [len(f"{value.text} {value.margin}{value.marks}") for value in table.values(column)]
        return 4 + max([*cells, *map(len, column.heading_lines(12))])

    names = [len(line.heading) for section in table.sections for line in section.lines]
    return table.split([width(column) for column in table.columns], ROOM - min(max(names, default=0), 30))


def _template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(blocks=_blocks, blank=Value())
    return environment.get_template(name)


def fragment(tables: list[Table]) -> str:
    """Tables alone, for a notebook."""
    return _template("notebook.html").render(tables=tables)


def page(comparisons: list[Comparison], published: bool) -> str:
    first = comparisons[0]
    other: Checkpoint = "selected" if first.checkpoint == "final" else "final"
    tables = [
        full_table(comparisons),
        full_table(comparisons, published, details=True),
        full_table([compare(one.selection, other) for one in comparisons], details=True),
    ]
    return _template("report.html").render(
        suite=first.selection.suite,
        conditions=conditions(first),
        verdict=summary(first),
        reasons=reasons(first.rows),
        published=published,
        tables=tables,
        plots=_plots(first),
        excerpts=[excerpt for series in first.selection.current if (excerpt := _excerpt(series))],
        trained=[series for series in first.selection.current if not series.is_anchor],
        settings_text=settings_text,
        signatures=dict.fromkeys(signature for table in tables for signature in table.signatures),
    )
