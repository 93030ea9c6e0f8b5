"""How much better a model's samples are than the baseline's, once both are tuned to equal coverage."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from textgan_bench.core.score import Frontier, Score
from textgan_bench.results.columns import Columns

STEPS = 32  # interpolated points between two measured temperatures
NEAR_REAL = 0.1  # on each side of real text's coverage, as a share of what the baseline's sweep spans
STEEP = 0.05  # the share of the compared range, at its best coverage, that alone decides nothing


@dataclass(frozen=True)
class _Branch:
    """The part of a curve that trades one score for the other. Both are signed so that lower is better."""

    coverage: np.ndarray  # rising
    quality: np.ndarray  # the best at this coverage or a better one
    start: float
    end: float

    def at(self, coverage: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.interp(coverage, self.coverage, self.quality))


@cache
def _weights(temperatures: tuple[float, ...]) -> np.ndarray:
    """A (fine, measured) matrix that interpolates by cubics in log temperature, through four neighbours.

    Straight lines would cut the corners of a convex curve, and credit that to any model between its points.
    """
    knots = np.log(temperatures) if min(temperatures) > 0 else np.array(temperatures, float)
    size = min(4, len(knots))
    weights = np.zeros(((len(knots) - 1) * STEPS + 1, len(knots)))
    weights[-1, -1] = 1
    for gap in range(len(knots) - 1):
        first = max(0, min(gap - 1, len(knots) - size))
        near = slice(first, first + size)
        fine = np.linspace(0, 1, STEPS, endpoint=False)
        basis = np.linalg.inv(np.vander((knots[near] - knots[gap]) / (knots[gap + 1] - knots[gap])))
        weights[gap * STEPS : (gap + 1) * STEPS, near] = np.vander(fine, size) @ basis
    return weights


def smooth(frontier: Frontier) -> np.ndarray:
    """(points, 2): coverage and quality at and between the measured temperatures, coldest first."""
    temperatures, order = np.unique(frontier.temperatures, return_index=True)
    measured = np.array([frontier.coverage, frontier.quality]).T[order]
    fine = _weights(tuple(temperatures)) @ measured
    # Through noisy or unevenly spaced points a cubic overshoots, and would invent scores that nothing earned.
    ends = np.stack([measured[:-1], measured[1:]]).repeat(STEPS, axis=1)
    fine[:-1] = fine[:-1].clip(ends.min(axis=0), ends.max(axis=0))
    return fine


def _branch(frontier: Frontier, columns: Columns) -> _Branch:
    points = smooth(frontier)
    if (
        len(set(frontier.coverage)) == 1
    ):  # such as a likelihood that ignores the temperature: nothing is traded
        points = np.array([[frontier.coverage[0], frontier.quality[frontier.usual_point]]])
    signed = points * [
        -columns[axis].direction for axis in (frontier.coverage_metric, frontier.quality_metric)
    ]
    measured = signed[::STEPS]
    coverage, quality = signed.T
    # Past its best coverage a hotter model is worse on both counts, so that part says nothing.
    first, last = sorted((coverage.argmin(), quality.argmin()))
    order = first + np.lexsort((quality[first : last + 1], coverage[first : last + 1]))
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


def _signed_range(baseline: Frontier, columns: Columns, real: float | None) -> tuple[float, float]:
    """The coverage, signed so that lower is better, over which a gain is taken.

    It is all that the baseline reaches or, given real text's coverage, the part of that near real text's.
    """
    curve = _branch(baseline, columns)
    if real is None:
        return curve.start, curve.end
    centre = min(max(-columns[baseline.coverage_metric].direction * real, curve.start), curve.end)
    reach = NEAR_REAL * (max(baseline.coverage) - min(baseline.coverage))
    return max(curve.start, centre - reach), min(curve.end, centre + reach)


def compared_range(baseline: Frontier, columns: Columns, real: float | None) -> list[float]:
    """The two ends of that range, on the coverage metric's own scale."""
    return sorted(
        -columns[baseline.coverage_metric].direction * end for end in _signed_range(baseline, columns, real)
    )


def frontier_gain(
    frontier: Frontier, baseline: Frontier, columns: Columns, real: float | None = None
) -> Score:
    """The mean advantage in quality over the part of `compared_range` that the model reaches too."""

    def undefined(reason: str) -> Score:
        return Score(value=None, signature=baseline.signature, reason=reason)

    if _parameters(frontier) != _parameters(baseline):
        return undefined("its temperature curve and the baseline's were measured differently")
    if not (frontier.temperatures and baseline.temperatures):
        return undefined("a temperature curve has no points")
    ours, theirs = _branch(frontier, columns), _branch(baseline, columns)
    best, worst = _signed_range(baseline, columns, real)
    start, end = max(ours.start, best), min(ours.end, worst)
    # Near its best coverage a curve may be upright, so a slight error there would pass for a large gain.
    steep = STEEP * (worst - best)
    if start <= end and end >= best + steep:
        shared = start + (end - start) * (np.arange(100) + 0.5) / 100
        return Score(value=float((theirs.at(shared) - ours.at(shared)).mean()), signature=baseline.signature)
    # Curves that do not overlap can still be ranked, if one is ahead on both axes.
    wider = ours.start <= worst
    gain = float(theirs.at(best) - ours.at(best) if wider else theirs.at(worst) - ours.at(ours.start))
    if (gain > 0 and ours.start < best - steep) if wider else gain < 0:
        return Score(value=gain, signature=baseline.signature)
    where = "the baseline's" if real is None else "the baseline's near real text"
    return undefined(f"its curve does not overlap {where}, having {'better' if wider else 'worse'} coverage")
