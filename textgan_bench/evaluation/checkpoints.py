"""Scoring a run's saved weights into its record. A stored score is kept as long as its signature holds."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, NoReturn

import numpy as np

from textgan_bench.core.errors import validated
from textgan_bench.core.files import write_atomically
from textgan_bench.core.method import Method
from textgan_bench.core.metric import Metric, MetricInputs, Sampler
from textgan_bench.core.score import Frontier, Score
from textgan_bench.core.sentences import Dataset
from textgan_bench.evaluation.frontier import (
    frontier_signature,
    measure_frontier,
    real_text_frontiers,
    sweeping,
)
from textgan_bench.evaluation.sample_files import has_samples, write_samples, write_sketches
from textgan_bench.evaluation.scores import compute
from textgan_bench.planning.experiment import Experiment, Job
from textgan_bench.results.record import Checkpoint, Record
from textgan_bench.results.store import RECORD, DamagedFileError, read_record
from textgan_bench.training.samplers import method_sampler, metric_inputs, oracle_sampler, text_sampler
from textgan_bench.training.train import stored_checkpoints
from textgan_bench.training.weights import FINAL, load_method, weights_path

CONSERVATIVE_TEMPERATURE = 2 / 3
CHECKPOINTS: tuple[Checkpoint, ...] = ("final", "selected")
DRAFT = "scoring.json"  # the record so far, while scoring takes long
DRAFT_SECONDS = 10.0


class Slot(NamedTuple):
    """One score that a record should hold: a metric at a checkpoint and a temperature."""

    checkpoint: Checkpoint
    metric: Metric
    temperature: float

    def scores_in(self, record: Record) -> dict[str, Score]:
        scores = record.scores if self.temperature == 1 else record.conservative_scores
        return scores.setdefault(self.checkpoint, {})


class Scorer:
    """Scores one set of weights, and caches the results by signature."""

    def __init__(self, inputs: MetricInputs, swept: MetricInputs | None = None) -> None:
        """`swept` are the frontier's inputs, if they differ."""
        self.inputs = {
            1.0: inputs,
            CONSERVATIVE_TEMPERATURE: replace(inputs, temperature=CONSERVATIVE_TEMPERATURE),
        }
        self.swept = swept or inputs
        self.scores: dict[str, Score] = {}  # by signature
        self.frontiers: dict[str, Frontier | None] = {}

    def score(self, metric: Metric, temperature: float) -> Score:
        inputs = self.inputs[temperature]
        if (signature := metric.signature(inputs)) not in self.scores:
            self.scores[signature] = compute([metric], inputs)[metric.name]
        return self.scores[signature]

    def frontier(self, axes: Sequence[Metric]) -> Frontier | None:
        if (signature := frontier_signature(axes, self.swept)) not in self.frontiers:
            self.frontiers[signature] = measure_frontier(axes, self.swept)
        return self.frontiers[signature]


def score_run(record: Record, job: Job, experiment: Experiment) -> None:
    """Bring the record's scores up to date with the suite, and write the samples beside it."""
    folder, began = experiment.folder(job), perf_counter()
    scorers: dict[str, Scorer] = {}
    by_content: dict[bytes, Scorer] = {}  # checkpoints are often the same weights
    for checkpoint in stored_checkpoints(experiment):
        path = weights_path(folder, checkpoint)
        if (content := path.read_bytes()) not in by_content:
            method = load_method(job.method, job.settings, path, experiment.device)
            inputs = replace(
                metric_inputs(_sampler(method, job, experiment), experiment), training=record.training
            )
            swept = sweeping(inputs, job.sweep, partial(_changed_sampler, path, job, experiment))
            by_content[content] = Scorer(inputs, swept)
            if checkpoint == FINAL and not has_samples(folder, inputs.evaluation):
                write_sketches(folder, method, job.seed, experiment.device)
                write_samples(folder, inputs)
        scorers[checkpoint] = by_content[content]

    def keep_draft() -> None:
        nonlocal began
        if (seconds := perf_counter() - began) >= DRAFT_SECONDS:
            record.scoring_seconds, began = record.scoring_seconds + seconds, began + seconds
            write_atomically(folder / DRAFT, record.model_dump_json())

    earlier = [one for one in _stored_records(experiment.same_runs(job)) if one.training == record.training]
    record.scoring_seconds = max(one.scoring_seconds for one in [record, *earlier])
    slots = _slots(experiment.metrics, job.method.conservative)
    _fill(record, slots, experiment.axes, scorers, earlier, after_each=keep_draft)
    record.scoring_seconds += perf_counter() - began


def _sampler(method: Method, job: Job, experiment: Experiment) -> Sampler:
    return method_sampler(method, job.seed, experiment.device, experiment.dataset, frozen=True)


def _changed_sampler(path: Path, job: Job, experiment: Experiment, changes: dict[str, float]) -> Sampler:
    settings = validated(job.method.Settings, dict(job.settings) | changes, f"The sweep of {job.label}")
    return _sampler(load_method(job.method, settings, path, experiment.device), job, experiment)


def score_samples(record: Record, folder: Path, inputs: MetricInputs, experiment: Experiment) -> None:
    """The same for a model of which there are only samples. They stand for both checkpoints."""
    began = perf_counter()
    _fill(record, _slots(experiment.metrics), experiment.axes, {FINAL: Scorer(inputs)}, [record])
    write_samples(folder, inputs)
    record.scoring_seconds += perf_counter() - began


def score_first_row(record: Record, folder: Path, experiment: Experiment) -> None:
    """Score the table's first row, the oracle or held-out text, and write its samples."""
    oracle = oracle_sampler(experiment.oracle, experiment.device)
    inputs = metric_inputs(oracle or _held_out(experiment.dataset), experiment)
    slots = _slots([metric for metric in experiment.metrics if "run" not in metric.needs])
    _fill(record, slots, experiment.axes if oracle else [], {FINAL: Scorer(inputs)}, [record])
    if experiment.axes and not oracle:
        record.frontiers = real_text_frontiers(experiment.axes, inputs, record.frontiers)
    if not has_samples(folder, inputs.evaluation):
        write_samples(folder, inputs)


def _held_out(dataset: Dataset) -> Sampler:
    """Validation sentences as if a model had written them. Shuffled, since a file may be sorted."""
    order = np.random.default_rng(0).permutation(len(dataset.validation))
    return text_sampler(dataset.validation[order], dataset)


def is_scored(record: Record, job: Job, experiment: Experiment) -> bool:
    """Whether the record holds all that the suite asks for now. It takes no model and no GPU."""
    if record.error or not record.scores or not has_samples(experiment.folder(job), experiment.evaluation):
        return False
    model = Sampler(_never, _never if job.method.can("log_prob") else None)
    oracle = Sampler(_never, _never) if experiment.oracle else None
    inputs = MetricInputs(model, experiment.dataset, experiment.evaluation, oracle)
    wanted: list[tuple[Score | Frontier | None, str]] = [
        (
            slot.scores_in(record).get(slot.metric.name),
            slot.metric.signature(replace(inputs, temperature=slot.temperature)),
        )
        for slot in _slots(experiment.metrics, job.method.conservative)
    ]
    if experiment.axes and not any(inputs.lacking(axis.needs) for axis in experiment.axes):
        signature = frontier_signature(experiment.axes, sweeping(inputs, job.sweep, _never))
        wanted += [(record.frontiers.get(checkpoint), signature) for checkpoint in CHECKPOINTS]
    return all(stored is not None and stored.signature == signature for stored, signature in wanted)


def _never(*_: object) -> NoReturn:
    raise AssertionError("A signature must not run the model.")


def _slots(metrics: Sequence[Metric], conservative: bool = False) -> list[Slot]:
    temperatures = (1.0, CONSERVATIVE_TEMPERATURE) if conservative else (1.0,)
    return [
        Slot(checkpoint, metric, temperature)
        for checkpoint in CHECKPOINTS
        for temperature in temperatures
        for metric in metrics
        if "frontier" not in metric.needs and (temperature == 1 or not metric.checkpoint)
    ]


def _stored_records(folders: Sequence[Path]) -> Iterator[Record]:
    for folder, name in product(folders, (RECORD, DRAFT)):
        with suppress(DamagedFileError):
            yield read_record(folder, name)


def _fill(
    record: Record,
    slots: Sequence[Slot],
    axes: Sequence[Metric],
    scorers: dict[str, Scorer],
    earlier: Sequence[Record],
    after_each: Callable[[], None] = lambda: None,
) -> None:
    """Measure whatever `earlier` records of the same weights lack. A missing checkpoint is the final one."""

    def scorer(checkpoint: str) -> Scorer:
        return scorers.get(checkpoint, scorers[FINAL])

    for stored in earlier:
        for slot in slots:
            if score := slot.scores_in(stored).get(slot.metric.name):
                scorer(slot.metric.checkpoint or slot.checkpoint).scores[score.signature] = score
        for checkpoint, curve in stored.frontiers.items():
            scorer(checkpoint).frontiers[curve.signature] = curve
    for checkpoint in CHECKPOINTS:
        record.scores.setdefault(checkpoint, {})
    for slot in slots:
        measured = scorer(slot.metric.checkpoint or slot.checkpoint).score(slot.metric, slot.temperature)
        slot.scores_in(record)[slot.metric.name] = measured
        after_each()
    for checkpoint in CHECKPOINTS if axes else ():
        record.frontiers.pop(checkpoint, None)
        if frontier := scorer(checkpoint).frontier(axes):
            record.frontiers[checkpoint] = frontier
        after_each()
