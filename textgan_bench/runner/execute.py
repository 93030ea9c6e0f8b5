"""One run from start to record."""

import logging
import platform
import subprocess
import traceback
from datetime import datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from textgan_bench.core.errors import InputError
from textgan_bench.core.files import write_atomically
from textgan_bench.results.record import Record
from textgan_bench.results.store import RECORD, DamagedFileError, read_record, run_folder, write_record
from textgan_bench.runner.bench import Bench, Job
from textgan_bench.runner.scoring import columns, score_run, score_truth
from textgan_bench.runner.train import locked, trained

TRACEBACK = "traceback.txt"

log = logging.getLogger(__name__)


def execute(job: Job, bench: Bench, requested: datetime) -> Record:
    """Train and score whatever is missing. A failure is recorded with its cause, and is not raised."""
    folder, method = bench.folder(job), job.method
    with locked(folder):
        record = _record(
            folder,
            bench,
            requested,
            label=job.label,
            method=method.name,
            title=(method.title or method.__name__) if job.label == method.name else job.label,
            seed=job.seed,
            recipe=bench.recipe(job),
            position=job.position,
            settings=job.settings.model_dump(mode="json"),
            overrides=dict(job.overrides),
            likelihood=method.likelihood if method.can("log_prob") else "none",
            baseline=method.baseline,
        )
        try:
            training = trained(job, bench)
            if training != record.training:  # other weights than the stored scores describe
                record.training, record.scores, record.conservative_scores, record.frontiers = (
                    training,
                    {},
                    {},
                    {},
                )
            score_run(record, job, bench)
            (folder / TRACEBACK).unlink(missing_ok=True)
        except InputError:
            raise
        except Exception as error:
            record.error = f"{type(error).__name__}: {error}"
            log.error("%s failed. %s (see %s)", job, record.error, folder / TRACEBACK)
            write_atomically(folder / TRACEBACK, traceback.format_exc())
        write_record(folder, record)
    return record


def execute_truth(bench: Bench, requested: datetime) -> Record:
    """The row for the oracle, or for held-out real text."""
    label, title = ("oracle", "Oracle") if bench.oracle else ("real", "Real text")
    recipe = bench.dataset.digest[:12]
    folder = run_folder(bench.results, bench.suite.name, bench.budget, label, 0, recipe)
    with locked(folder):
        likelihood = "exact" if bench.oracle else "none"
        names = {"label": label, "method": label, "title": title}
        record = _record(
            folder, bench, requested, **names, seed=0, recipe=recipe, position=-1, likelihood=likelihood
        )
        score_truth(record, folder, bench)
        write_record(folder, record)
    return record


def _record(folder: Path, bench: Bench, requested: datetime, **fields: Any) -> Record:
    """What is stored of the run, under the present request."""
    stored: dict[str, Any] = {}
    if (folder / RECORD).exists():
        try:
            stored = dict(read_record(folder))
        except DamagedFileError as error:
            log.warning("%s. It is made again.", error)
    if not stored or stored["error"]:
        gpu = torch.cuda.get_device_name(bench.device) if bench.device.type == "cuda" else None
        stored |= {"device": f"cuda ({gpu})" if gpu else "cpu", "versions": _versions(), "error": None}
    suite = {"suite": bench.suite.name, "suite_version": bench.suite.version, "metrics": columns(bench)}
    request = {"budget": bench.budget, "data": bench.dataset.digest, "requested": requested}
    return Record(**stored | suite | request | fields)


@cache
def _versions() -> dict[str, str]:
    versions = {name: version(name) for name in ("textgan-bench", "torch", "numpy")}
    versions["python"] = platform.python_version()
    if ((checkout := Path(__file__).parents[2]) / ".git").exists():
        command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=12"]
        versions["commit"] = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return versions
