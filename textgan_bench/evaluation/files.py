"""Scoring samples that another tool wrote."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.metric import Metric, MetricInputs, Sampler
from textgan_bench.core.plugins.registry import references
from textgan_bench.core.score import Score
from textgan_bench.core.sentences import Dataset
from textgan_bench.core.settings import BUDGETS, Budget
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import MetricNames, Task, find_metrics, open_task
from textgan_bench.evaluation.scores import compute
from textgan_bench.results.columns import Columns
from textgan_bench.text.samples import References, Texts, check_column, dataset_from_files, has_column

type Location = str | PathLike[str]
type Models = Mapping[str, Location | None]  # by their keys in a suite's `evaluation`

NEEDS_A_MODEL = {"likelihood", "run", "frontier"}

log = logging.getLogger(__name__)


def score(
    samples: Texts,
    *,
    suite: Location | None = None,
    test: References | None = None,
    train: References | None = None,
    metrics: MetricNames | None = None,
    tokenizer: str | None = None,
    column: str | None = None,
    budget: Budget = "paper",
    data_dir: Location | None = None,
    device: str | None = None,
    language_model: str | None = None,
    encoder: str | None = None,
    mauve_model: str | None = None,
    eager: bool = False,
    plain: bool = False,
) -> dict[str, float | None]:
    """Score samples against a suite, or against `test` and `train`. Each text is a path or a list of strings.

    `test` and `train` may also be lists of `Path` objects, whose files are joined. Returns a value for each
    metric id, or None where the metric is undefined. The budget sets how much work eWMD and WMD do; every
    other metric reads all the samples.
    """
    [scores], _ = signed_scores(
        [samples],
        suite=suite,
        test=test,
        train=train,
        metrics=metrics,
        tokenizer=tokenizer,
        column=column,
        budget=budget,
        data_dir=data_dir,
        device=device,
        models={"language_model": language_model, "encoder": encoder, "mauve_model": mauve_model},
        eager=eager,
        plain=plain,
    )
    return {id: result.value for id, result in scores.items()}


def signed_scores(
    sample_sets: Sequence[Texts],
    *,
    suite: Location | None,
    test: References | None,
    train: References | None,
    metrics: MetricNames | None,
    tokenizer: str | None,
    column: str | None,
    budget: Budget,
    data_dir: Location | None,
    device: str | None,
    models: Models,
    eager: bool,
    plain: bool,
) -> tuple[list[dict[str, Score]], Columns]:
    """As `score` for each set of samples, with signatures and details, and each metric's description."""
    if budget not in BUDGETS:
        raise unknown("budget", budget, BUDGETS)
    chosen = find_metrics(references(Metric, metrics or ()))
    for metric in chosen:
        _check_metric(metric, has_training_text=suite is not None or train is not None)
    sources = [_source(samples) for samples in sample_sets]
    test, train = (None if texts is None else _source(texts) for texts in (test, train))
    if column:
        check_column(column, [*sources, test, train, suite])
    task, dataset = _references(suite, test, train, tokenizer, column, data_dir, models)
    read = [task.read_samples(source, dataset) for source in sources]  # all, before any slow metric
    chosen = chosen or _default_metrics(task, dataset, has_limit=suite is not None)
    evaluation = task.suite.evaluation(budget)
    scores = []
    for sentences, extended in read:
        changes = {"samples": len(sentences), "jaccard_samples": len(sentences)}
        inputs = MetricInputs(Sampler.of(sentences), extended, evaluation.model_copy(update=changes))
        if device or any({"device", "oracle"} & set(metric.needs) for metric in chosen):
            scores.append(_compute_on_device(chosen, inputs, task, device, eager, plain))
        else:
            scores.append(compute(chosen, inputs))
    for note in dataset.all_notes():
        log.info("%s", note)
    return scores, Columns({metric.name: metric.info() for metric in chosen})


def _check_metric(metric: Metric, has_training_text: bool) -> None:
    if NEEDS_A_MODEL & set(metric.needs):
        raise InputError(f"{metric.name} needs the model itself; samples alone do not give it.")
    if "train" in metric.needs and not has_training_text:
        raise InputError(f"{metric.name} needs training text. Give --train or --suite.")


def _references(
    suite: Location | None,
    test: References | None,
    train: References | None,
    tokenizer: str | None,
    column: str | None,
    data_dir: Location | None,
    models: Models,
) -> tuple[Task, Dataset]:
    if suite is None:
        if test is None:
            raise InputError("Say what to score against: give --suite or --test.")
        dataset = dataset_from_files(test, train, tokenizer, [column] if column else [])
        return scoring_task("text", None, column, None, models), dataset
    if test is not None or train is not None:
        raise InputError("A suite brings its own text. Give either --suite, or --test and --train.")
    task = scoring_task(suite, tokenizer, column, data_dir, models)
    return task, task.dataset


def scoring_task(
    suite: Location,
    tokenizer: str | None,
    column: str | None,
    data_dir: Location | None,
    models: Models,
    added_metrics: MetricNames = (),
) -> Task:
    """The suite's task under the options of `score`."""
    folder = None if data_dir is None else Path(data_dir)
    keys = open_task(load_suite(Path(suite)), folder).Settings.model_fields
    # The column is the suite's too where the suite is a table that has it.
    data = {"tokenizer": tokenizer, "column": column if column and has_column(suite, column) else None}
    loaded = replace(
        load_suite(Path(suite), **{key: data[key] for key in data if key in keys}),
        evaluation_options={key: str(name) for key, name in models.items() if name},
        added_metrics=references(Metric, added_metrics),
    )
    task = open_task(loaded, folder)
    task.sample_columns = tuple(str(name) for name in (column, task.suite.data.get("column")) if name)
    return task


def _source(texts: References) -> Path | list[Any]:
    return Path(texts) if isinstance(texts, str | PathLike) else list(texts)


def _default_metrics(task: Task, dataset: Dataset, has_limit: bool) -> list[Metric]:
    """Without a suite there is no length limit to reach, and there may be no training text."""
    return [
        metric
        for metric in find_metrics(task.sample_metrics)
        if (len(dataset.train) or "train" not in metric.needs) and (has_limit or metric.name != "cut_rate")
    ]


def _compute_on_device(
    metrics: list[Metric], inputs: MetricInputs, task: Task, name: str | None, eager: bool, plain: bool
) -> dict[str, Score]:
    from textgan_bench.nn.device import choose_device, running_on
    from textgan_bench.training.samplers import oracle_sampler

    device, oracle = choose_device(name), task.oracle()
    with running_on(device, plain=plain, eager=eager):
        return compute(metrics, replace(inputs, device=str(device), oracle=oracle_sampler(oracle, device)))
