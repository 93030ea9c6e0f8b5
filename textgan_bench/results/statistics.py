"""Intervals and tests over seeds, as pure functions."""

from collections.abc import Iterable, Sequence
from math import fsum, sqrt

LEVEL = 0.05


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def _variance(values: Sequence[float]) -> float:
    centre = mean(values)
    return fsum((value - centre) ** 2 for value in values) / (len(values) - 1)


def deviation(values: Sequence[float]) -> float:
    return sqrt(_variance(values))


def critical_t(count: int, level: float = LEVEL) -> float:
    """The t that the mean of so many values must exceed, in a two-sided test."""
    from scipy.special import stdtrit  # slow to import, and one seed needs none of it

    return float(stdtrit(count - 1, 1 - level / 2))


def _standard_error(values: Sequence[float]) -> float:
    return sqrt(_variance(values) / len(values))


def margin(values: Sequence[float]) -> float | None:
    """Half the width of Student's 95% interval for the mean. One value has none."""
    if len(values) < 2:
        return None
    if len(set(values)) == 1:
        return 0.0
    return critical_t(len(values)) * _standard_error(values)


def p_value(differences: Sequence[float]) -> float | None:
    """The two-sided t-test of paired differences against zero. It is undefined where they do not vary."""
    if len(set(differences)) < 2:
        return None
    from scipy.special import stdtr

    error = _standard_error(differences)
    return 2 * float(stdtr(len(differences) - 1, -abs(mean(differences)) / error)) if error else None


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for making all these tests at once."""
    corrected = [0.0] * len(p_values)
    floor = 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = corrected[index] = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return corrected


def agreement(items: Iterable[Sequence[float]]) -> float | None:
    """Krippendorff's alpha for interval data, from each item's scores: 1 is perfect and 0 is chance.

    It is undefined unless some item has two scores and the scores vary.
    """
    paired = [scores for scores in items if len(scores) > 1]
    pooled = [score for scores in paired for score in scores]
    if len(set(pooled)) < 2:
        return None
    return 1 - fsum(len(scores) * _variance(scores) for scores in paired) / (len(pooled) * _variance(pooled))
