"""Scoring samples that another tool wrote."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from textgan_bench.core.errors import InputError, unknown
from textgan_bench.core.score import Score
from textgan_bench.core.sentences import Dataset
from textgan_bench.core.settings import BUDGETS, Budget, Evaluation
from textgan_bench.core.suite import load_suite
from textgan_bench.evaluation.scores import compute
from textgan_bench.metrics.evidence import Evidence, Writer
from textgan_bench.metrics.registry import METRICS, get_metric
from textgan_bench.text.corpus import load_dataset
from textgan_bench.text.samples import dataset_from_files, read_samples
from textgan_bench.text.section import is_synthetic

Location = str | PathLike[str]
Texts = Location | Sequence[str]

NEED_A_MODEL = ("nll_test", "nll_test_padded", "jsd", "jsd_token")
NEED_TRAINING_TEXT = ("novelty", "fluency", "wmd", "ewmd_train", "copy_rate")
USE_A_DEVICE = ("nll_oracle", "ewmd_test", "ewmd_train", "mauve")
# The defaults are the metrics that take seconds and, on text, need no torch.
SYNTHETIC_DEFAULTS = ("nll_oracle", "self_bleu4", "distinct1", "distinct2", "distinct3", "repeat_rate")
TEXT_FAMILIES = ("bleu", "jaccard", "perplexity", "overlap", "rates")


def score(
    samples: Texts,
    *,
    suite: Location | None = None,
    test: Texts | None = None,
    train: Texts | None = None,
    metrics: str | Sequence[str] | None = None,
    tokenizer: str | None = None,
    budget: Budget = "paper",
    data_dir: Location | None = None,
    device: str | None = None,
    mauve_model: str | None = None,
) -> dict[str, float | None]:
    """Score samples against a suite, or against `test` and `train`. Each text is a path or a list of strings.

    Returns a value for each metric id, or None where the metric is undefined. The budget sets how much work
    eWMD and WMD do; every other metric reads all the samples.
    """
    scores = signed_scores(
        samples, suite, test, train, metrics, tokenizer, budget, data_dir, device, mauve_model
    )
    return {id: result.value for id, result in scores.items()}


def signed_scores(
    samples: Texts,
    suite: Location | None,
    test: Texts | None,
    train: Texts | None,
    metrics: str | Sequence[str] | None,
    tokenizer: str | None,
    budget: Budget,
    data_dir: Location | None,
    device: str | None,
    mauve_model: str | None,
) -> dict[str, Score]:
    """As `score`, with each value's signature and details."""
    if budget not in BUDGETS:
        raise unknown("budget", budget, BUDGETS)
    ids = [metrics] if isinstance(metrics, str) else list(metrics or ())
    for id in ids:
        _check_metric(id, has_training_text=suite is not None or train is not None)
    dataset, evaluation = _references(suite, test, train, tokenizer, budget, data_dir)
    sentences, dataset = read_samples(_source(samples), dataset)
    ids = ids or _default_metrics(dataset, has_limit=suite is not None)
    changes = {
        "samples": len(sentences),
        "jaccard_samples": len(sentences),
        "mauve_model": mauve_model or evaluation.mauve_model,
    }
    evidence = Evidence(Writer(lambda n, _: sentences[:n]), dataset, evaluation.model_copy(update=changes))
    if device or set(ids) & set(USE_A_DEVICE):
        evidence = _with_device(evidence, device)
    return compute(ids, evidence)


def _check_metric(id: str, has_training_text: bool) -> None:
    if id in NEED_A_MODEL or not get_metric(id).computed:
        raise InputError(f"{id} needs the model itself; samples alone do not give it.")
    if id in NEED_TRAINING_TEXT and not has_training_text:
        raise InputError(f"{id} needs training text. Give --train or --suite.")


def _references(
    suite: Location | None,
    test: Texts | None,
    train: Texts | None,
    tokenizer: str | None,
    budget: Budget,
    data_dir: Location | None,
) -> tuple[Dataset, Evaluation]:
    if suite is None:
        if test is None:
            raise InputError("Say what to score against: give --suite or --test.")
        training = None if train is None else _source(train)
        dataset = dataset_from_files(_source(test), training, tokenizer)
        return dataset, load_suite("text").evaluation(budget)
    if test is not None or train is not None:
        raise InputError("A suite brings its own text. Give either --suite, or --test and --train.")
    loaded = load_suite(Path(suite))
    if not is_synthetic(loaded):
        loaded = load_suite(Path(suite), tokenizer=tokenizer)
    return load_dataset(loaded, None if data_dir is None else Path(data_dir)), loaded.evaluation(budget)


def _source(texts: Texts) -> Path | Sequence[str]:
    return Path(texts) if isinstance(texts, str | PathLike) else texts


def _default_metrics(dataset: Dataset, has_limit: bool) -> list[str]:
    if not dataset.vocabulary.has_end:
        return list(SYNTHETIC_DEFAULTS)
    left_out = [*(() if len(dataset.train) else NEED_TRAINING_TEXT), *(() if has_limit else ["cut_rate"])]
    return [id for id, metric in METRICS.items() if metric.family in TEXT_FAMILIES and id not in left_out]


def _with_device(evidence: Evidence, wanted: str | None) -> Evidence:
    from textgan_bench.nn.device import choose_device
    from textgan_bench.training.models import oracle_writer

    device = str(choose_device(wanted))
    oracle = None if evidence.dataset.vocabulary.has_end else oracle_writer(device)
    return replace(evidence, device=device, oracle=oracle)
