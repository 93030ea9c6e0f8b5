"""Samples that another tool wrote, stored as a row of a suite's table."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from textgan_bench.core.errors import InputError, require_choice
from textgan_bench.core.metric import MetricInputs, Sampler, temperature_text
from textgan_bench.core.plugins.source import digest
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.core.settings import BUDGETS, Budget, Evaluation
from textgan_bench.core.suite import Suite
from textgan_bench.core.task import Task
from textgan_bench.evaluation.checkpoints import score_samples
from textgan_bench.evaluation.files import scoring_task
from textgan_bench.launchers.job import execute_first_row
from textgan_bench.launchers.records import open_record
from textgan_bench.launchers.run import writable
from textgan_bench.nn.device import choose_device, is_plain
from textgan_bench.planning.experiment import Experiment
from textgan_bench.planning.plan import RESERVED_LABELS
from textgan_bench.results.record import Record
from textgan_bench.results.selection import select
from textgan_bench.results.store import read_folder, results_folder, run_folder, write_record
from textgan_bench.results.suites import StoredSuite
from textgan_bench.text.samples import Texts, check_column
from textgan_bench.training.locks import locked
from textgan_bench.training.samplers import oracle_sampler

POSITION = 1000  # after every row that was trained here
LONGEST_LABEL = 200

log = logging.getLogger(__name__)


def score_as(
    suite: str | Path,
    label: str,
    samples: Texts | Mapping[float, Texts],
    *,
    seed: int = 0,
    metrics: str | Sequence[str] = (),
    budget: Budget | None = None,
    tokenizer: str | None = None,
    column: str | None = None,
    language_model: str | None = None,
    encoder: str | None = None,
    mauve_model: str | None = None,
    device: str | None = None,
    eager: bool = False,
    plain: bool = False,
    results: str | Path | None = None,
    data_dir: str | Path | None = None,
) -> Record:
    """Score one seed of a model that was trained elsewhere, and store it as the row `label`.

    `samples` is a file or a list of strings, or a mapping to those from each temperature or other swept
    value. `metrics` adds columns.
    """
    _check_row(label, seed)
    require_choice("budget", budget or "paper", BUDGETS)
    sources = _by_value(samples)
    if column:
        check_column(column, [*sources.values(), suite])
    models = {"language_model": language_model, "encoder": encoder, "mauve_model": mauve_model}
    task = scoring_task(suite, tokenizer, column, data_dir, models, metrics)
    store = writable(StoredSuite.of(task.suite, results_folder(results)))
    _ = task.columns(), task.axes()  # wrong names show before any text is read
    drawn, dataset = _read(sources, task)
    usual = min(drawn, key=lambda value: abs(value - 1))
    budget = budget or _default_budget(store, task.suite, drawn, usual)
    chosen, plain = choose_device(device), plain or is_plain()
    experiment = Experiment(
        task.suite, budget, task, task.dataset, store, chosen, task.oracle(), eager, plain=plain
    )
    recipe = digest([dataset.digest, *(repr((at, dataset.decode(one))) for at, one in drawn.items())])[:12]
    _refuse_clash(label, seed, recipe, experiment)
    fewer = _fewer_samples(drawn, usual, experiment.evaluation)
    for note in [*task.dataset.all_notes(), *_size_notes(drawn, fewer, experiment)]:
        log.info("%s", note)

    requested = datetime.now(UTC)
    execute_first_row(experiment, requested)
    fields = {
        "label": label,
        "method": "samples",
        "title": label,
        "source": "samples",
        "seed": seed,
        "recipe": recipe,
        "position": POSITION,
        "conditions": {"data": dataset.digest, "budget": budget},
        "settings": {temperature_text(value): _name(source) for value, source in sources.items()},
        "cells_at": usual,
        "fewer_samples": fewer,
        "baseline": label == task.suite.baseline,
    }
    folder = run_folder(store.folder, budget, label, seed, recipe)
    with locked(folder), experiment.running():
        record = open_record(folder, experiment, requested, fields)
        inputs = MetricInputs(
            Sampler(lambda n, value: drawn[value].evenly(n)),
            dataset,
            experiment.evaluation.model_copy(update=fewer | {"temperatures": tuple(drawn)}),
            oracle_sampler(experiment.oracle, experiment.device),
            usual,
            str(experiment.device),
            swept="value",
        )
        score_samples(record, folder, inputs, experiment)
        write_record(folder, record)
    return record


def _check_row(label: str, seed: int) -> None:
    if not label.strip() or len(label) > LONGEST_LABEL:
        raise InputError(f"A row's label has from 1 to {LONGEST_LABEL} characters.")
    if label in RESERVED_LABELS:
        raise InputError(f"{label!r} cannot name a row: the harness uses that word itself.")
    if not 0 <= seed < 2**32:
        raise InputError(f"The seed cannot be {seed}. Number a model's runs 0, 1, 2 and so on.")


def _by_value(samples: Texts | Mapping[float, Texts]) -> dict[float, Any]:
    """Each source as a task reads it, by rising value."""
    given = samples if isinstance(samples, Mapping) else {1.0: samples}
    if not given:
        raise InputError("There are no samples to score.")
    for value in given:
        if not (isinstance(value, Real) and math.isfinite(value)):
            raise InputError(f"The swept value {value!r} is no finite number.")
    return {
        float(value): Path(source) if isinstance(source, str | PathLike) else list(source)
        for value, source in sorted(given.items())
    }


def _name(source: Path | list[str]) -> str:
    return source.name if isinstance(source, Path) else "a list"


def _read(sources: dict[float, Any], task: Task) -> tuple[dict[float, Sentences], Dataset]:
    """The samples at each value, and the dataset with all their words in its lexicon."""
    drawn = {}
    added: dict[str, int] = {}
    known = len((task.dataset.words or task.dataset).lexicon)
    for value, source in sources.items():  # each by itself, so that no file's tokens depend on another's
        sentences, dataset = task.read_samples(source, task.dataset)
        new = [added.setdefault(word, known + len(added)) for word in dataset.lexicon[known:]]
        drawn[value] = Sentences(np.array([*range(known), *new], np.int32)[sentences.ids], sentences.offsets)
    return drawn, replace(dataset, lexicon=(*dataset.lexicon[:known], *added))


def _default_budget(store: StoredSuite, suite: Suite, drawn: dict[float, Sentences], usual: float) -> Budget:
    """That of the rows that `table` now shows. Without any, paper if there are samples enough for it."""
    if shown := select(store.records(), None):
        return shown.budget
    return "quick" if _fewer_samples(drawn, usual, suite.evaluation("paper")) else "paper"


def _fewer_samples(drawn: dict[float, Sentences], usual: float, evaluation: Evaluation) -> dict[str, int]:
    """The counts of the suite's `evaluation` that the samples do not reach, each with what they do reach."""
    reached = {
        "samples": len(drawn[usual]),
        "jaccard_samples": len(drawn[usual]),
        "frontier_samples": min(map(len, drawn.values())),
    }
    return {key: count for key, count in reached.items() if count < getattr(evaluation, key)}


def _size_notes(drawn: dict[float, Sentences], fewer: dict[str, int], experiment: Experiment) -> list[str]:
    evaluation, notes = experiment.evaluation, []
    if fewer:
        notes.append(
            f"The {experiment.budget} budget asks for {evaluation.samples:,} samples at the value nearest 1, "
            f"and {evaluation.frontier_samples:,} at every value. With fewer, this row is compared only "
            "with rows of its own size."
        )
    if len(drawn) == 1 and experiment.axes:
        notes.append("One file gives one point. For a curve, give several, as in 0.7=cold.txt 1=warm.txt.")
    return notes


def _refuse_clash(label: str, seed: int, recipe: str, experiment: Experiment) -> None:
    stored = read_folder(experiment.store.folder, quietly=True)
    selection = select(stored, experiment.budget)
    for series in selection.current if selection else ():
        if series.latest.label != label:
            continue
        if series.latest.source != "samples":
            raise InputError(f"{label} is the label of a row that was trained here. Choose another.")
        for record in series.runs.values():
            if record.recipe == recipe and record.seed != seed:
                raise InputError(
                    f"These samples are already stored as seed {record.seed} of {label}. Each seed needs "
                    "samples of its own, or the interval over seeds would be too narrow."
                )
