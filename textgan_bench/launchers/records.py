"""Opening a run's record: its stored results, if any, with the current suite's and job's details."""

import logging
from datetime import datetime
from pathlib import Path
from typing import Any

from textgan_bench.core.plugins.source import digest
from textgan_bench.core.task import find_metrics
from textgan_bench.launchers.provenance import code_versions
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.results.record import Record
from textgan_bench.results.store import RECORD, DamagedFileError, read_record

log = logging.getLogger(__name__)


def run_record(job: Job, experiment: Experiment, requested: datetime, quietly: bool = False) -> Record:
    method = job.method
    fields = {
        "label": job.label,
        "method": method.name,
        "title": (method.title or method.__name__) if job.label == method.name else job.label,
        "seed": job.seed,
        "recipe": experiment.recipe(job),
        "conditions": {"data": experiment.dataset.digest, "budget": experiment.budget} | job.shared_settings,
        "position": job.position,
        "settings": job.settings.model_dump(mode="json"),
        "overrides": dict(job.overrides),
        "likelihood": method.likelihood if method.can("log_prob") else "none",
        "baseline": job.label == experiment.suite.baseline,
        "pretrained_elsewhere": method.pretrained_elsewhere,
        "method_option": job.method_option,
    }
    return open_record(experiment.folder(job), experiment, requested, fields, quietly)


def open_record(
    folder: Path, experiment: Experiment, requested: datetime, fields: dict[str, Any], quietly: bool = False
) -> Record:
    """The record in this folder, or a new one, with these fields and the suite's."""
    stored: dict[str, Any] = {"device": experiment.device.type, "versions": code_versions()}
    if (folder / RECORD).exists():
        try:
            stored = dict(read_record(folder))
        except DamagedFileError as error:
            log.log(logging.DEBUG if quietly else logging.WARNING, "%s. It is made again.", error)
    suite, data = experiment.suite, experiment.dataset.digest
    described = {metric.name: metric.info() for metric in [*experiment.metrics, *experiment.axes]}
    files = [file.model_dump_json(exclude={"data"}) for file in suite.files]
    request = {
        "suite": suite.name,
        "suite_version": suite.version,
        "suite_file": experiment.store.file,
        "suite_file_hash": experiment.store.file_hash,
        "suite_digest": digest([data, *files])[:12],
        "metrics": [metric.name for metric in experiment.metrics],
        "added_metrics": [metric.name for metric in find_metrics(suite.added_metrics)],
        "criterion": experiment.task.criterion.name,
        "baseline_label": suite.baseline,
        "data_options": suite.data_options,
        "metric_info": stored.get("metric_info", {}) | described,
        "budget": experiment.budget,
        "data": data,
        "requested": requested,
    }
    return Record.model_validate(stored | request | fields)
