"""Made-up records, whose right statistics can be worked out by hand."""

from datetime import UTC, datetime, timedelta

from textgan_bench.core.score import Frontier, Score
from textgan_bench.results.record import Record
from textgan_bench.results.store import folder_name, run_folder, write_record

TITLES = {"oracle": "Oracle", "real": "Real text", "mle": "MLE", "seqgan": "SeqGAN", "cot": "CoT"}


def scores(values, version=1):
    return {
        metric: Score(
            value=value, signature=f"{metric}|v:{version}", reason="no likelihood" if value is None else None
        )
        for metric, value in values.items()
    }


def frontier(coverage, quality, temperatures=(0.5, 1.0), metrics=("nll_oracle", "nll_test")):
    return Frontier(
        quality_metric=metrics[0],
        coverage_metric=metrics[1],
        signature="frontier|v:1",
        temperatures=list(temperatures),
        quality=list(quality),
        coverage=list(coverage),
    )


def store(results, label, seed=0, values=None, *, minute=0, version=1, **fields):
    """Write one run. `values` are its scores at both checkpoints, and `minute` is when it was asked for."""
    values = values or {}
    defaults = {
        "suite": "synthetic",
        "suite_version": 1,
        "budget": "quick",
        "method": label,
        "title": TITLES.get(label, label),
        "recipe": "aaaaaaaa",
        "data": "d1",
        "requested": datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=minute),
        "position": {"oracle": -1, "real": -1, "mle": 0, "seqgan": 1}.get(label, 2),
        "baseline": label == "mle",
        "likelihood": "exact",
        "metrics": list(values),
        "scores": {"final": scores(values, version), "selected": scores(values, version)},
    }
    record = Record(label=label, seed=seed, **defaults | fields)
    folder = run_folder(results / folder_name(record.suite), record.budget, label, seed, record.recipe)
    write_record(folder, record)
    return folder


def store_seeds(results, label, columns, **fields):
    """`columns` holds each metric's values, one for each seed."""
    return [
        store(results, label, seed, dict(zip(columns, values, strict=True)), **fields)
        for seed, values in enumerate(zip(*columns.values(), strict=True))
    ]
