"""Rows for `list suites`, `tasks`, `metrics` and `runs`, each under a row of headings. Needs no torch."""

from pathlib import Path

from textgan_bench.core.metric import Metric
from textgan_bench.core.plugins.base import summary
from textgan_bench.core.plugins.registry import registry
from textgan_bench.core.settings import BUDGETS
from textgan_bench.core.suite import built_in_suites, load_suite
from textgan_bench.core.task import Task
from textgan_bench.results.selection import select
from textgan_bench.results.store import read_records
from textgan_bench.results.suites import StoredSuite, stored_suites

Rows = list[tuple[str, ...]]


def suite_rows() -> Rows:
    return [("Suite", "Description"), *((name, load_suite(name).description) for name in built_in_suites())]


def task_rows() -> Rows:
    tasks = registry(Task)
    rows = [(name, summary(task)) for name, task in tasks.plugins.items()]
    return [
        ("Task", "Description"),
        *rows,
        *((source, f"broken: {error}") for source, error in tasks.broken.items()),
    ]


def metric_rows() -> Rows:
    metrics = registry(Metric)
    rows = [
        (name, one.better or "", one.measures or "", summary(one)) for name, one in metrics.plugins.items()
    ]
    broken = [(source, "", "broken", error) for source, error in metrics.broken.items()]
    return [("Metric", "Better", "Measures", "Description"), *rows, *broken]


def run_rows(results: Path, suite: str | None, budget: str | None) -> Rows:
    """Every stored run of a method, in the order of the tables."""
    suites = [StoredSuite.named(suite, results)] if suite else stored_suites(results, read_records(results))
    rows: Rows = [("Suite", "Budget", "Label", "Seed", "Recipe", "Train s", "State")]
    for stored in suites:
        own, name = stored.records(), stored.name
        if sum(other.name == name for other in suites) > 1:
            name = str(stored)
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
