"""Which metrics a table shows."""

from textgan_bench.core.errors import unknown
from textgan_bench.results.cells import seed_frontiers
from textgan_bench.results.columns import RATINGS
from textgan_bench.results.comparison import Comparison

BESIDE_CRITERION = 3  # with the number of seeds, that makes four more columns


def chosen_metrics(comparisons: list[Comparison], wanted: list[str]) -> list[str]:
    """The user's choice, from among all that the runs were scored on."""
    known = {metric for one in comparisons for row in one.rows for metric in [*one.metrics, *row.cells]}
    for metric in wanted:
        if metric not in known:
            raise unknown("metric", metric, known)
    return list(dict.fromkeys(wanted))


def all_metrics(comparisons: list[Comparison]) -> list[str]:
    """The criterion, then the suite's columns, but for signs of failure that apply to no row."""
    metrics = dict.fromkeys(
        metric
        for one in comparisons
        for metric in one.metrics
        if one.columns[metric].measures != "failure" or any(row.mean(metric) is not None for row in one.rows)
    )
    return sorted(metrics, key=lambda metric: metric != comparisons[0].criterion)


def main_metrics(comparisons: list[Comparison]) -> list[str]:
    """The criterion, what the user last added, a metric of quality and one of coverage."""
    first, metrics = comparisons[0], all_metrics(comparisons)
    columns = first.columns
    curves = seed_frontiers(first.baseline.series, first.checkpoint) if first.baseline else []
    axes = [axis for curve in curves[:1] for axis in (curve.quality_metric, curve.coverage_metric)]
    scores = [
        one
        for one in [*axes, *metrics]
        if one in metrics and columns[one].measures not in ("cost", "failure")
    ]
    sides = [
        next((one for one in scores if columns[one].measures == side), "") for side in ("quality", "coverage")
    ]
    scores = [metric for metric in dict.fromkeys([*sides, *scores]) if metric and metric != first.criterion]
    # Of a long list, a third would be an arbitrary choice.
    wanted = [
        *first.selection.newest.added_metrics,
        RATINGS[-1],
        *scores[: 2 + (len(scores) == BESIDE_CRITERION)],
    ]
    beside = [metric for metric in dict.fromkeys(wanted) if metric in metrics and metric != first.criterion]
    shown = [first.criterion] * (first.criterion in metrics) + beside[:BESIDE_CRITERION]
    return shown or metrics[:BESIDE_CRITERION]
