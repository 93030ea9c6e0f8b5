"""What all plots share: their look, each method's colour, and the file formats."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from importlib.resources import files
from textwrap import fill
from typing import Any

import matplotlib
import yaml
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from textgan_bench.report.tables.layout import printable
from textgan_bench.results.columns import Columns
from textgan_bench.results.selection import Selection, Series

BAND_ALPHA = 0.16

_LOOK: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#ececec",
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "lines.linewidth": 1.2,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 250,
    "svg.hashsalt": "textgan-bench",  # the same runs give the same file
    "text.parse_math": False,  # a name with $ in it stays text
    "text.usetex": False,
}
_NO_DATE: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


class NotebookFigure(Figure):
    """A notebook shows a plain figure only once pyplot has been set up."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return file_content(self, "png"), {"width": 700}


def line_styles(everyone: list[Series]) -> list[dict[str, Any]]:
    """Each series' colour, marker and line, which follow from its label unless two would clash."""
    palette = yaml.safe_load((files(__package__) / "templates" / "colours.yaml").read_bytes())
    colours, markers = palette["spare_colours"], palette["spare_markers"]
    styles, taken = [], set()
    for series in everyone:
        label = series.latest.label
        if label in palette["labels"]:
            (colour, marker), line = palette["labels"][label], "-"
        else:
            start = int(sha256(label.encode()).hexdigest(), 16)
            turns = range(start, start + len(colours) * len(markers))
            choices = [(colours[turn % len(colours)], markers[turn % len(markers)]) for turn in turns]
            (colour, marker), line = next((one for one in choices if one not in taken), choices[0]), "--"
            taken.add((colour, marker))
        styles.append({"color": colour, "marker": marker, "linestyle": line})
    return styles


def axis_label(metric: str, columns: Columns) -> str:
    name = "NLL validation" if metric == "nll_validation" else printable(columns[metric].title)
    return name + {1: " (higher is better)", -1: " (lower is better)", 0: ""}[columns[metric].direction]


def legend_name(series: Series) -> str:
    return fill(printable(series.name), 26)


@contextmanager
def _look() -> Iterator[None]:
    with matplotlib.rc_context(_LOOK), warnings.catch_warnings():
        warnings.filterwarnings("once", "Glyph .* missing")
        yield


@contextmanager
def drawing() -> Iterator[Axes]:
    """Axes as wide as a one-column paper's text. Finish them before leaving, while the look holds."""
    with _look():
        yield NotebookFigure(figsize=(5.5, 3.4), layout="constrained").subplots()


def finished(axes: Axes, selection: Selection, legend: list[tuple[Artist, str]], caption: str) -> Figure:
    figure = axes.figure
    assert isinstance(figure, Figure)
    source = "reference runs, " * (selection.source == "reference")
    axes.set_title(fill(printable(f"{selection.suite}: {source}{selection.budget} budget"), 70), loc="left")
    handles, names = zip(*legend, strict=True)
    axes.legend(handles, names, loc="upper left", bbox_to_anchor=(1.01, 1.0), borderaxespad=0)
    lines = sum(name.count("\n") + 1 for name in names)
    figure.set_figheight(max(figure.get_figheight(), 0.9 + 0.16 * lines))
    figure.supxlabel(fill(caption, 110), fontsize=6.5, color="#555555")
    return figure


def file_content(figure: Figure, form: str) -> bytes:
    content = io.BytesIO()
    with _look():
        figure.savefig(content, format=form, metadata=_NO_DATE[form])
    return content.getvalue()
