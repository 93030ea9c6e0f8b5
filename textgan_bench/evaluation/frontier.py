"""Quality against coverage over a sweep of sampling temperatures."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from textgan_bench.core.method import Sweep
from textgan_bench.core.metric import Metric, MetricInputs, Parameters, Sampler, sign, temperature_text
from textgan_bench.core.score import Frontier
from textgan_bench.evaluation.scores import compute
from textgan_bench.results.record import Checkpoint
from textgan_bench.training.samplers import text_sampler


def frontier_signature(axes: Sequence[Metric], inputs: MetricInputs) -> str:
    points = _points(inputs)
    parameters: Parameters = {
        "axes": ",".join(axis.name for axis in axes),
        "n": inputs.evaluation.frontier_samples,
    }
    for axis in axes:
        parameters |= axis.parameters(points[0])
    parameters.pop("test", None)  # it follows from n and the data
    setting = "" if inputs.swept == "temperature" else f"{inputs.swept}="
    parameters["temps"] = setting + ",".join(temperature_text(point.temperature) for point in points)
    return sign(
        "frontier", parameters, inputs.dataset, "+".join(dict.fromkeys(axis.code_version() for axis in axes))
    )


def measure_frontier(axes: Sequence[Metric], inputs: MetricInputs) -> Frontier | None:
    """`axes` are the quality and the coverage metric. None if no temperature gives both a value."""
    if any(inputs.lacking(axis.needs) for axis in axes):
        return None
    measured = []
    for point in _points(inputs):
        quality, coverage = (score.value for score in compute(axes, point, at_real_size=False).values())
        if quality is not None and coverage is not None:
            measured.append((point.temperature, quality, coverage))
    if not measured:
        return None
    temperatures, qualities, coverages = map(list, zip(*measured, strict=True))
    return Frontier(
        quality_metric=axes[0].name,
        coverage_metric=axes[1].name,
        signature=frontier_signature(axes, inputs),
        temperatures=temperatures,
        quality=qualities,
        coverage=coverages,
        swept=inputs.swept,
    )


def real_text_frontiers(
    axes: Sequence[Metric], inputs: MetricInputs, stored: dict[Checkpoint, Frontier]
) -> dict[Checkpoint, Frontier]:
    """The one point that a faithful model would have: real text, with rare words unknown and long lines cut.

    Coverage moves with the number of samples, so training sentences make up for a small validation split.
    """
    dataset, n = inputs.dataset, inputs.evaluation.frontier_samples
    held_out = dataset.validation.evenly(n)
    parts = [held_out, dataset.train.evenly(n - len(held_out))] if len(held_out) < n else [held_out]
    text = dataset.vocabulary.trimmed(np.concatenate([dataset.vocabulary.padded(part) for part in parts]))
    evaluation = inputs.evaluation.model_copy(update={"temperatures": (1.0,)})
    real = replace(inputs, model=text_sampler(text, dataset), evaluation=evaluation)
    if "final" in stored and stored["final"].signature == frontier_signature(axes, real):
        return stored
    point = measure_frontier(axes, real)
    return {"final": point} if point else {}


def sweeping(
    inputs: MetricInputs, sweep: Sweep, model_at: Callable[[dict[str, float]], Sampler]
) -> MetricInputs:
    """Inputs whose frontier varies a sampling setting. `model_at` gives the model under a change."""
    if not sweep:
        return inputs
    [(key, values)] = sweep.items()
    at: Callable[[float], Any] = lru_cache(maxsize=1)(lambda value: model_at({key: value}))
    model = Sampler(
        lambda n, value: at(value).sample(n, 1.0),
        inputs.model.log_prob and (lambda sentences, value: at(value).log_prob(sentences, 1.0)),
        inputs.model.words and (lambda n, value: at(value).words(n, 1.0)),
    )
    evaluation = inputs.evaluation.model_copy(update={"temperatures": tuple(map(float, values))})
    return replace(inputs, model=model, evaluation=evaluation, swept=key)


def _points(inputs: MetricInputs) -> list[MetricInputs]:
    n = inputs.evaluation.frontier_samples
    parts = {key: min(n, getattr(inputs.evaluation, key)) for key in ("jaccard_samples", "wmd_samples")}
    evaluation = inputs.evaluation.model_copy(update={"samples": n, "likelihood_sentences": n} | parts)
    return [
        replace(inputs, evaluation=evaluation, temperature=one)
        for one in sorted(set(evaluation.temperatures))
    ]
