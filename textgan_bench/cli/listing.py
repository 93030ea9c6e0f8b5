"""Rows for `list suites`, `list metrics` and `list runs`, each under a row of headings. Needs no torch."""

from pathlib import Path

from textgan_bench.core.settings import BUDGETS
from textgan_bench.core.suite import built_in_suites, load_suite, suite_name
from textgan_bench.metrics.registry import METRICS
from textgan_bench.results.selection import select
from textgan_bench.results.store import read_records

Rows = list[tuple[str, ...]]


def suite_rows() -> Rows:
    return [("Suite", "Description"), *((name, load_suite(name).description) for name in built_in_suites())]


def metric_rows() -> Rows:
    rows = [(metric.id, metric.better or "", metric.description) for metric in METRICS.values()]
    return [("Metric", "Better", "Description"), *rows]


def run_rows(results: Path, suite: str | None, budget: str | None) -> Rows:
    """Every stored run of a method, in the order of the tables."""
    records = read_records(results, suite_name(suite) if suite else None)
    rows: Rows = [("Suite", "Budget", "Label", "Seed", "Recipe", "Train s", "State")]
    for name in sorted({record.suite for record in records.values()}):
        own = {folder: record for folder, record in records.items() if record.suite == name}
        selections = [select(own, one, earlier=True) for one in ([budget] if budget else BUDGETS)]
        for series in (series for one in selections if one for series in one.series if not series.is_anchor):
            for record in series.runs.values():
                state = f"failed: {record.error}" if record.error else "earlier" if series.earlier else "done"
                if record.overrides:
                    state += f" ({', '.join(f'{key}={value}' for key, value in record.overrides.items())})"
                seconds = f"{record.training.train_seconds:.0f}"
                rows.append(
                    (name, record.budget, record.label, str(record.seed), record.recipe, seconds, state)
                )
    return rows
