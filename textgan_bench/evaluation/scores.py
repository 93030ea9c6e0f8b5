"""Scores and their signatures.

A family's module has `recipe(id, evidence)`, which names the settings behind a value and must be cheap, and
`measure(id, exam)`, which returns the value or raises `UndefinedError`.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from textgan_bench.core.errors import InputError
from textgan_bench.core.score import Score
from textgan_bench.metrics.evidence import Evidence, Writer
from textgan_bench.metrics.exam import Exam, Recipe, UndefinedError, remembered
from textgan_bench.metrics.registry import SAMPLE_VARIETY, get_metric


def signature(id: str, evidence: Evidence) -> str:
    """The recipe of a score, such as `bleu4|refs:10000|n:10000|temp:1.0|tok:nltk|data:3fa9c1|v:1`."""
    metric = get_metric(id)
    recipe = _family(id).recipe(id, evidence) if metric.computed else {}
    return sign(id, recipe | {"temp": temperature_text(evidence.temperature)}, evidence, metric.version)


def sign(name: str, recipe: Recipe, evidence: Evidence, version: object) -> str:
    dataset = evidence.dataset
    tokenizer = {"tok": dataset.tokenizer} if dataset.vocabulary.has_end else {}
    parts = recipe | tokenizer | {"data": dataset.digest[:6], "v": version}
    return "|".join([name, *(f"{key}:{value}" for key, value in parts.items())])


def temperature_text(temperature: float) -> str:
    return str(round(float(temperature), 4))


def compute(ids: Iterable[str], evidence: Evidence, at_real_size: bool = True) -> dict[str, Score]:
    """Measure one writer. A metric that is undefined for it has no value, and a reason.

    `at_real_size` also measures variety among as few samples as the row of real text has.
    """
    families = {id: _family(id) for id in ids}
    exam = Exam(evidence)
    return {id: _score(id, family, exam, at_real_size) for id, family in families.items()}


def _family(id: str) -> ModuleType:
    metric = get_metric(id)
    if not metric.computed:
        raise InputError(f"{id} comes from the record of a training run; samples alone do not give it.")
    return import_module(f"textgan_bench.metrics.{metric.family}")


@remembered
def _as_few_as_real_text(exam: Exam) -> Exam:
    """Some of the same samples: as many as the real-text row has, so that the two can be compared."""
    size = len(exam.dataset.validation)
    few = exam.samples(size)
    evaluation = exam.evaluation.model_copy(update={"samples": size, "jaccard_samples": size})
    return Exam(replace(exam.evidence, writer=Writer(lambda n, _: few), evaluation=evaluation))


def _score(id: str, family: ModuleType, exam: Exam, at_real_size: bool) -> Score:
    signed = signature(id, exam.evidence)
    try:
        value, details = family.measure(id, exam)
    except UndefinedError as error:
        return Score(value=None, signature=signed, reason=str(error))
    if at_real_size and id in SAMPLE_VARIETY and 1 < len(exam.dataset.validation) < details["samples"]:
        with suppress(UndefinedError):
            details["at_real_size"] = family.measure(id, _as_few_as_real_text(exam)).value
    if not all(map(math.isfinite, [value, *details.values()])):
        return Score(value=None, signature=signed, reason="not a finite number")
    return Score(value=value, signature=signed, details=details)
