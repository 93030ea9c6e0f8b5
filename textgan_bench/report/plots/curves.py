"""Training curves: one logged value against the progress of training."""

from collections import defaultdict
from dataclasses import dataclass
from math import isfinite
from statistics import fmean
from typing import Literal

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from textgan_bench.core.errors import InputError
from textgan_bench.core.score import Curve
from textgan_bench.report.plots.figures import (
    BAND_ALPHA,
    axis_label,
    drawing,
    finished,
    legend_name,
    line_styles,
)
from textgan_bench.results.record import Record
from textgan_bench.results.selection import Selection

Progress = Literal["epochs", "steps", "seconds"]

_PREFERRED = ("nll_oracle", "nll_test", "ms_jaccard")
_PROGRESS_LABELS = {"epochs": "Epochs", "steps": "Steps", "seconds": "Seconds of training"}


@dataclass(frozen=True)
class Trace:
    x: list[float]
    values: list[list[float]]  # at each x, one for each seed that trained so far
    pretraining_end: float | None


def logged_metrics(selection: Selection) -> list[str]:
    """Every name that a curve holds, the usual ones to plot first."""
    names = {
        name
        for series in selection.current
        for record in series.finished.values()
        for curve in record.training.curves
        for name, values in curve.values.items()
        if any(value is not None and isfinite(value) for value in values)
    }
    return [name for name in _PREFERRED if name in names] + sorted(names - set(_PREFERRED))


def trace(records: list[Record], metric: str, progress: Progress) -> Trace:
    """Seeds are lined up phase by phase, since early stopping ends a phase at a different step in each."""
    phases: dict[int, list[Curve]] = defaultdict(list)
    for record in records:
        for index, curve in enumerate(record.training.curves):
            if curve.steps:
                phases[index].append(curve)
    x, values, offset, pretraining_end = [], [], 0.0, None
    for _, curves in sorted(phases.items()):
        seconds: dict[int, list[float]] = defaultdict(list)
        points: dict[int, list[float]] = defaultdict(list)
        for curve in curves:
            for step, elapsed in zip(curve.steps, curve.seconds, strict=True):
                seconds[step].append(elapsed)
            for step, value in zip(curve.steps, curve.values.get(metric, ()), strict=False):
                if value is not None and isfinite(value):
                    points[step].append(value)
        unit = curves[0].epoch if progress == "epochs" else 1
        for step in sorted(seconds):
            reached = max(offset, fmean(seconds[step])) if progress == "seconds" else offset + step / unit
            if progress == "seconds":
                offset = reached
            if step in points:
                x.append(reached)
                values.append(points[step])
        offset = reached
        if curves[0].pretraining:
            pretraining_end = offset
    return Trace(x, values, pretraining_end)


def plot_curves(selection: Selection, metric: str | None, progress: Progress) -> Figure:
    logged = logged_metrics(selection)
    if not logged:
        raise InputError(f"No finished run of {selection.suite} has a training curve.")
    metric = metric or logged[0]
    if metric not in logged:
        raise InputError(f"No curve is named {metric!r}. These runs logged: {', '.join(logged)}.")
    with drawing() as axes:
        legend: list[tuple[Artist, str]] = []
        ends, banded = set(), False
        for series, style in zip(selection.current, line_styles(selection.current), strict=True):
            records = list(series.finished.values())
            if series.is_anchor:
                score = records[0].scores.get("final", {}).get(metric) if records else None
                if score and score.value is not None:
                    legend.append((axes.axhline(score.value, color=style["color"]), legend_name(series)))
                continue
            line = trace(records, metric, progress)
            if not line.x:
                continue
            # The baseline lies on top, since other methods' curves start with the very same one.
            layer = 3 if series is selection.baseline else 2
            means = [fmean(values) for values in line.values]
            handle = axes.plot(line.x, means, **style, markersize=3.5, markevery=[-1], zorder=layer)[0]
            legend.append((handle, legend_name(series)))
            if len(records) > 1:
                low, high = ([pick(values) for values in line.values] for pick in (min, max))
                axes.fill_between(line.x, low, high, color=style["color"], alpha=BAND_ALPHA, linewidth=0)
                banded = True
            if line.pretraining_end is not None:
                ends.add(line.pretraining_end)
        marks = [axes.axvline(end, color="#666666", linestyle=":", linewidth=0.9) for end in sorted(ends)]
        legend += [(mark, "End of pre-training") for mark in marks[:1]]
        axes.set(xlabel=_PROGRESS_LABELS[progress], ylabel=axis_label(metric, selection.columns))
        axes.set_xlim(left=0)
        caption = "Lines are means over seeds, and bands their range." if banded else "One seed."
        if progress == "epochs":
            caption += " Each phase counts its own epochs: an adversarial one is usually one round."
        return finished(axes, selection, legend, caption)
