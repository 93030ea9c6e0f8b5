"""Running a whole suite."""

import logging
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from time import perf_counter
from typing import Any

import torch

from textgan_bench.core.errors import unknown
from textgan_bench.core.settings import BUDGETS, Budget
from textgan_bench.core.suite import load_suite
from textgan_bench.data.dataset import load_dataset
from textgan_bench.metrics.registry import get_metric
from textgan_bench.results.record import Record
from textgan_bench.results.store import results_folder
from textgan_bench.runner.bench import Bench, choose_device
from textgan_bench.runner.execute import execute, execute_truth
from textgan_bench.runner.plan import plan

log = logging.getLogger(__name__)


def run(
    suite: str | Path,
    methods: Sequence[str] = (),
    *,
    budget: Budget | None = None,
    seeds: int | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str | None = None,
    eager: bool = False,
    results: str | Path | None = None,
    data_dir: str | Path | None = None,
    column: str | None = None,
    label_column: str | None = None,
    tokenizer: str | None = None,
) -> list[Record]:
    """Train and score what is not yet stored. `settings` maps METHOD.KEY to a value, as --set does."""
    loaded = load_suite(suite, column=column, label_column=label_column, tokenizer=tokenizer)
    chosen = choose_device(device)
    budget = budget or ("paper" if chosen.type == "cuda" else "quick")
    if budget not in BUDGETS:
        raise unknown("budget", budget, BUDGETS)
    jobs = plan(loaded, budget, methods, seeds, settings)
    loaded.evaluation(budget)
    for id in loaded.metrics:
        get_metric(id)
    dataset = load_dataset(loaded, Path(data_dir) if data_dir else None)
    for note in dataset.notes:
        log.info("%s", note)
    if chosen.type == "cuda":
        torch.cuda.set_device(chosen)
    bench = Bench(loaded, budget, dataset, results_folder(results), chosen, eager)
    log.info("%s: %d runs at the %s budget on %s.", loaded.name, len(jobs), budget, chosen)
    requested = datetime.now(UTC)
    records = [execute_truth(bench, requested)]
    for job in jobs:
        began = perf_counter()
        records.append(execute(job, bench, requested))
        log.info("%s: %.0f s", job, perf_counter() - began)
    return records
