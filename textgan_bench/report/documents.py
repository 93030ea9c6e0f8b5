"""A suite's stored runs as a plot or an HTML page. Heavy libraries load only when one is made."""

from __future__ import annotations  # so that signatures can be shown without those libraries

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from textgan_bench.core.errors import InputError, require_choice
from textgan_bench.core.files import write_atomically
from textgan_bench.report.stored_runs import open_comparisons

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from textgan_bench.results.record import Checkpoint

log = logging.getLogger(__name__)


def plot(
    suite: str | Path,
    output: str | Path | None = None,
    *,
    kind: Literal["curves", "frontier"] = "curves",
    metric: str | None = None,
    x: Literal["epochs", "steps", "seconds"] = "epochs",
    methods: Sequence[str] = (),
    checkpoint: Checkpoint = "final",
    budget: str | None = None,
    results: str | Path | None = None,
) -> Figure:
    """Draw training curves or frontiers, and write them to a .png, .svg or .pdf file if one is named."""
    require_choice("kind", kind, ("curves", "frontier"))
    require_choice("x", x, ("epochs", "steps", "seconds"))
    form = Path(output or "").suffix.lower().removeprefix(".")
    if output is not None and form not in ("png", "svg", "pdf"):
        raise InputError(f"{output} should end in .png, .svg or .pdf.")
    if metric and kind == "frontier":
        raise InputError("--metric goes with --kind curves. A frontier has two metrics of its own.")
    labels = [methods] if isinstance(methods, str) else list(methods)
    selection = open_comparisons(suite, results, budget, checkpoint)[0].selection.only(labels)

    from textgan_bench.report.plots.curves import plot_curves
    from textgan_bench.report.plots.figures import file_content
    from textgan_bench.report.plots.frontiers import plot_frontier

    figure = plot_curves(selection, metric, x) if kind == "curves" else plot_frontier(selection, checkpoint)
    if output is not None:
        _write(output, file_content(figure, form))
    return figure


def report(
    suite: str | Path,
    output: str | Path,
    *,
    checkpoint: Checkpoint = "final",
    published: bool = False,
    reference: bool = False,
    budget: str | None = None,
    results: str | Path | None = None,
) -> Path:
    """Write one HTML page with the verdict, tables, plots, samples and settings, and return its path."""
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{output} should end in .html.")
    comparisons = open_comparisons(suite, results, budget, checkpoint, reference=reference)

    from textgan_bench.report.html.page import page

    return _write(output, page(comparisons, published))


def _write(output: str | Path, content: str | bytes) -> Path:
    write_atomically(path := Path(output).expanduser(), content)
    log.info("Wrote %s", output)
    return path
