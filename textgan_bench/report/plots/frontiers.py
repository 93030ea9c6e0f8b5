"""The frontier plot: quality against coverage as the sampling temperature changes."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from textgan_bench.core.errors import InputError
from textgan_bench.core.score import Frontier
from textgan_bench.report.plots.figures import (
    BAND_ALPHA,
    axis_label,
    drawing,
    finished,
    legend_name,
    line_styles,
)
from textgan_bench.results.cells import real_coverage, seed_frontiers
from textgan_bench.results.frontier_gain import compared_range, smooth
from textgan_bench.results.record import Checkpoint
from textgan_bench.results.selection import Selection


def _draw(axes: Axes, frontiers: list[Frontier], style: dict[str, Any]) -> Line2D:
    curves = np.array([smooth(frontier) for frontier in frontiers])  # (seed, point, coverage and quality)
    mean = curves.mean(axis=0)
    axes.plot(*mean.T, color=style["color"], linestyle=style["linestyle"])
    if len(curves) > 1:
        outline = [*curves[:, :, 1].min(axis=0), *curves[:, ::-1, 1].max(axis=0)]
        axes.fill([*mean[:, 0], *mean[::-1, 0]], outline, color=style["color"], alpha=BAND_ALPHA, linewidth=0)
    measured = np.mean([[frontier.coverage, frontier.quality] for frontier in frontiers], axis=0)
    axes.plot(*measured, ".", color=style["color"], markersize=3)
    axes.plot(*measured[:, frontiers[0].usual_point], **style, markersize=5.5, zorder=3)
    style = style | {"linestyle": "none"} if len(mean) == 1 else style
    return Line2D([], [], **style, markersize=5)


def _compared_band(axes: Axes, selection: Selection) -> list[tuple[Artist, str]]:
    """On text, shade the coverage near real text's, where the frontier gain is taken."""
    curves = seed_frontiers(selection.baseline, "selected") if selection.baseline else []
    if not curves or real_coverage(selection, curves[0]) is None:
        return []
    ends = [compared_range(one, selection.columns, real_coverage(selection, one)) for one in curves]
    band = axes.axvspan(*np.mean(ends, axis=0), color="#dddddd", alpha=0.6, linewidth=0, zorder=0)
    return [(band, "Range of the gain")]


def plot_frontier(selection: Selection, checkpoint: Checkpoint) -> Figure:
    drawn: list[tuple[list[Frontier], dict[str, Any], str]] = []
    for series, style in zip(selection.current, line_styles(selection.current), strict=True):
        frontiers = seed_frontiers(series, checkpoint)
        drawn.append((frontiers, style, legend_name(series)))
        if series is selection.baseline and (selected := seed_frontiers(series, "selected")) != frontiers:
            hollow = style | {"linestyle": "--", "markerfacecolor": "white"}
            drawn.append((selected, hollow, f"{legend_name(series)}, selected"))
    drawn = [one for one in drawn if one[0]]
    if not drawn:
        raise InputError(f"No finished run of {selection.suite} has a temperature curve.")
    with drawing() as axes:
        legend: list[tuple[Artist, str]] = [
            (_draw(axes, curves, style), name) for curves, style, name in drawn
        ]
        legend += _compared_band(axes, selection)
        first = drawn[0][0][0]
        axes.set(
            xlabel=axis_label(first.coverage_metric, selection.columns),
            ylabel=axis_label(first.quality_metric, selection.columns),
        )
        temperatures = [temperature for frontiers, *_ in drawn for temperature in frontiers[0].temperatures]
        names = {frontiers[0].swept for frontiers, *_ in drawn}
        swept = "temperatures" if names == {"temperature"} else "each model's swept values,"
        caption = (
            f"{checkpoint.capitalize()} checkpoints. Dots are {swept} from {min(temperatures):.3g} to "
            f"{max(temperatures):.3g}, and the large marker is 1. "
        )
        several = any(len(frontiers) > 1 for frontiers, *_ in drawn)
        caption += "Lines are means over seeds, and bands their range of quality." if several else "One seed."
        return finished(axes, selection, legend, caption)
