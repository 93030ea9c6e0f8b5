"""A comparison in long form, one entry for each row and metric: what JSON, CSV and DataFrames hold."""

from typing import Any

from textgan_bench.results.cells import Cell
from textgan_bench.results.comparison import Comparison
from textgan_bench.results.published import published_entries
from textgan_bench.results.rows import Row

KEYS = (
    *("method", "metric", "mean", "low", "high", "seeds", "budget", "checkpoint", "source", "citation"),
    *("suite", "title", "versus_baseline", "p_value", "collapsed", "estimated", "failed_seeds", "reason"),
    *("overrides", "earlier", "recipe", "signature", "agreement", "note", "verdict", "verdict_reason"),
    "bound",
)
SEED_KEYS = (
    *(
        "method",
        "metric",
        "seed",
        "value",
        "budget",
        "checkpoint",
        "source",
        "suite",
        "title",
        "earlier",
        "signature",
    ),
)


def entries(comparisons: list[Comparison], published: bool = False) -> list[dict[str, Any]]:
    measured = [entry for comparison in comparisons for entry in _measured(comparison)]
    return measured + (published_entries(comparisons[0].selection.suite) if published else [])


def seed_entries(comparisons: list[Comparison]) -> list[dict[str, Any]]:
    """One entry for each row, metric and seed that has a value."""
    return [
        _entry(comparison, row, metric, cell, 0) | {"seed": seed, "value": value}
        for comparison in comparisons
        for row in comparison.rows
        for metric, cell in row.cells.items()
        for seed, value in sorted(cell.values.items())
    ]


def _measured(comparison: Comparison) -> list[dict[str, Any]]:
    entries = []
    for row in comparison.rows:
        errors = [record.error for record in row.series.runs.values() if record.error is not None]
        failed = {
            metric: Cell(reason=f"the run failed: {errors[0]}") for metric in comparison.metrics if errors
        }
        cells = row.cells or failed
        ordered = [metric for metric in dict.fromkeys([*comparison.metrics, *cells]) if metric in cells]
        entries += [_entry(comparison, row, metric, cells[metric], len(errors)) for metric in ordered]
    return entries


def _entry(comparison: Comparison, row: Row, metric: str, cell: Cell, failures: int) -> dict[str, Any]:
    low = high = None
    if cell.mean is not None and cell.margin is not None:
        low, high = cell.mean - cell.margin, cell.mean + cell.margin
    return {
        "method": row.label,
        "metric": metric,
        "mean": cell.mean,
        "low": low,
        "high": high,
        "seeds": len(cell.values),
        "budget": comparison.selection.budget,
        "checkpoint": comparison.checkpoint,
        "source": "samples" if row.series.latest.source == "samples" else comparison.selection.source,
        "suite": comparison.selection.suite,
        "title": row.name,
        "verdict": row.verdict,
        "verdict_reason": row.reason,
        "versus_baseline": {1: "better", -1: "worse", 0: None}[cell.verdict],
        "p_value": cell.p_value,
        "collapsed": row.collapsed,
        "estimated": cell.estimated,
        "bound": cell.bound,
        "failed_seeds": failures,
        "reason": cell.reason,
        "overrides": row.series.latest.overrides,
        "earlier": row.series.earlier,
        "recipe": row.series.latest.recipe,
        "signature": cell.signature,
        **({"agreement": comparison.agreement[metric]} if metric in comparison.agreement else {}),
        **({"details": cell.details} if cell.details else {}),
    }
