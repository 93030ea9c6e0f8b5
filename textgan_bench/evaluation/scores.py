"""From a model or its samples to scores. Runs, first rows, tuning and other tools' files all come here."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from textgan_bench.core.metric import (
    Measurement,
    Metric,
    MetricInputs,
    Sampler,
    UndefinedError,
    cached_on_owner,
)
from textgan_bench.core.score import Score


def compute(metrics: Iterable[Metric], inputs: MetricInputs, at_real_size: bool = True) -> dict[str, Score]:
    """Each metric's score, by name. One that is undefined here has no value, and a reason.

    `at_real_size` also measures variety and repetition among as few samples as the row of real text has.
    """
    return {metric.name: _score(metric, inputs, at_real_size) for metric in metrics}


def _score(metric: Metric, inputs: MetricInputs, at_real_size: bool) -> Score:
    signature = metric.signature(inputs)
    if "samples" in metric.needs and "likelihood" not in metric.needs and not metric.reads_tokens:
        inputs = inputs.in_words or inputs
    try:
        value, details = _measure(metric, inputs)
    except UndefinedError as error:
        return Score(value=None, signature=signature, reason=str(error))
    if (
        at_real_size
        and (metric.info().is_variety or (metric.failure and metric.size_dependent))
        and 1 < len(inputs.dataset.validation) < details.get("samples", 0)
    ):
        with suppress(UndefinedError):
            details["at_real_size"] = _measure(metric, _as_few_as_real_text(inputs)).value
    if not all(map(math.isfinite, [value, *details.values()])):
        return Score(value=None, signature=signature, reason="not a finite number")
    return Score(value=value, signature=signature, details=details)


def _measure(metric: Metric, inputs: MetricInputs) -> Measurement:
    if reason := inputs.lacking(metric.needs):
        raise UndefinedError(reason)
    measured = metric.measure(inputs)
    return measured if isinstance(measured, Measurement) else Measurement(float(measured), {})


@cached_on_owner
def _as_few_as_real_text(inputs: MetricInputs) -> MetricInputs:
    """The inputs with only as many samples as the real-text row has, so that the two compare fairly."""
    size = len(inputs.dataset.validation)
    evaluation = inputs.evaluation.model_copy(update={"samples": size, "jaccard_samples": size})
    return replace(inputs, model=Sampler.of(inputs.samples(size)), evaluation=evaluation)
