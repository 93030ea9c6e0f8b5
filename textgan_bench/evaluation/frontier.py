"""Quality against coverage over a sweep of sampling temperatures."""

from dataclasses import replace

from textgan_bench.core.score import Frontier
from textgan_bench.evaluation.scores import compute, sign, temperature_text
from textgan_bench.metrics.bleu import reference_count
from textgan_bench.metrics.evidence import Evidence
from textgan_bench.metrics.exam import Recipe
from textgan_bench.metrics.registry import METRICS


def frontier_signature(evidence: Evidence) -> str:
    axes = _axes(evidence)
    recipe: Recipe = {"axes": ",".join(axes), "n": evidence.evaluation.frontier_samples}
    if evidence.dataset.vocabulary.has_end:
        recipe["refs"] = reference_count(evidence)
    recipe["temps"] = ",".join(map(temperature_text, _temperatures(evidence)))
    return sign("frontier", recipe, evidence, max(METRICS[id].version for id in axes))


def measure_frontier(evidence: Evidence) -> Frontier | None:
    """Temperatures at which either axis is undefined are left out. None if that is all of them."""
    axes = _axes(evidence)
    if "nll_test" in axes and evidence.writer.log_prob is None:
        return None
    n = evidence.evaluation.frontier_samples
    evaluation = evidence.evaluation.model_copy(update={"samples": n, "likelihood_sentences": n})
    points = []
    for temperature in _temperatures(evidence):
        cooled = replace(evidence, evaluation=evaluation, temperature=temperature)
        scores = compute(axes, cooled, at_real_size=False)
        quality, coverage = (scores[id].value for id in axes)
        if quality is not None and coverage is not None:
            points.append((temperature, quality, coverage))
    if not points:
        return None
    temperatures, qualities, coverages = map(list, zip(*points, strict=True))
    return Frontier(
        quality_metric=axes[0],
        coverage_metric=axes[1],
        signature=frontier_signature(evidence),
        temperatures=temperatures,
        quality=qualities,
        coverage=coverages,
    )


def _axes(evidence: Evidence) -> tuple[str, str]:
    return ("bleu4", "self_bleu4") if evidence.dataset.vocabulary.has_end else ("nll_oracle", "nll_test")


def _temperatures(evidence: Evidence) -> list[float]:
    return sorted(set(evidence.evaluation.temperatures))
