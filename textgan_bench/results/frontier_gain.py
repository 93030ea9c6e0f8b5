"""How much better a model's samples are than the baseline's, once both are tuned to equal coverage."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from textgan_bench.core.score import Frontier, Score
from textgan_bench.results.columns import Columns

STEPS = 32  # interpolated points between two measured temperatures


@dataclass(frozen=True)
class _Branch:
    """The part of a curve that trades one score for the other. Both are signed so that lower is better."""

    coverage: np.ndarray  # rising
    quality: np.ndarray  # the best at this coverage or a better one
    start: float
    end: float


@cache
def _weights(temperatures: tuple[float, ...]) -> np.ndarray:
    """A (fine, measured) matrix that interpolates by cubics in log temperature, through four neighbours.

    Straight lines would cut the corners of a convex curve, and credit that to any model between its points.
    """
    knots = np.log(temperatures)
    size = min(4, len(knots))
    weights = np.zeros(((len(knots) - 1) * STEPS + 1, len(knots)))
    weights[-1, -1] = 1
    for gap in range(len(knots) - 1):
        first = max(0, min(gap - 1, len(knots) - size))
        near = slice(first, first + size)
        fine = np.linspace(knots[gap], knots[gap + 1], STEPS, endpoint=False)
        basis = np.linalg.inv(np.vander(knots[near]))
        weights[gap * STEPS : (gap + 1) * STEPS, near] = np.vander(fine, size) @ basis
    return weights


def smooth(frontier: Frontier) -> np.ndarray:
    """(points, 2): coverage and quality at and between the measured temperatures, coldest first."""
    temperatures, order = np.unique(frontier.temperatures, return_index=True)
    return _weights(tuple(temperatures)) @ np.array([frontier.coverage, frontier.quality]).T[order]


def _branch(frontier: Frontier, columns: Columns) -> _Branch:
    signed = smooth(frontier) * [
        -columns[axis].direction for axis in (frontier.coverage_metric, frontier.quality_metric)
    ]
    measured = signed[::STEPS]
    coverage, quality = signed.T
    # Past its best coverage a hotter model is worse on both counts, so that part says nothing.
    first, last = sorted((coverage.argmin(), quality.argmin()))
    order = first + coverage[first : last + 1].argsort()
    return _Branch(
        coverage[order],
        np.minimum.accumulate(quality[order]),
        start=measured[:, 0].min(),
        end=measured[measured[:, 1].argmin(), 0],
    )


def _parameters(frontier: Frontier) -> list[str]:
    """Curves compare if their points were measured alike, at whatever temperatures."""
    parts = [part for part in frontier.signature.split("|") if not part.startswith("temps:")]
    return [frontier.quality_metric, frontier.coverage_metric, *parts]


def frontier_gain(frontier: Frontier, baseline: Frontier, columns: Columns) -> Score:
    """The mean advantage in quality over the range of coverage that both curves were measured at."""

    def undefined(reason: str) -> Score:
        return Score(value=None, signature=baseline.signature, reason=reason)

    if _parameters(frontier) != _parameters(baseline):
        return undefined("its temperature curve and the baseline's were measured differently")
    if not (frontier.temperatures and baseline.temperatures):
        return undefined("a temperature curve has no points")
    ours, theirs = _branch(frontier, columns), _branch(baseline, columns)
    start, end = max(ours.start, theirs.start), min(ours.end, theirs.end)
    if start > end:
        side = "better" if ours.end < theirs.start else "worse"
        return undefined(f"its temperature curve does not overlap the baseline's, having {side} coverage")
    shared = start + (end - start) * (np.arange(100) + 0.5) / 100
    gains = np.interp(shared, theirs.coverage, theirs.quality) - np.interp(
        shared, ours.coverage, ours.quality
    )
    return Score(value=float(gains.mean()), signature=baseline.signature)
