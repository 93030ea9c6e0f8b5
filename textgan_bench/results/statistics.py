"""Intervals and tests over seeds, as pure functions."""

from collections.abc import Sequence
from math import fsum, sqrt

LEVEL = 0.05


def mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)


def _standard_error(values: Sequence[float]) -> float:
    centre = mean(values)
    return sqrt(fsum((value - centre) ** 2 for value in values) / (len(values) - 1) / len(values))


def margin(values: Sequence[float]) -> float | None:
    """Half the width of Student's 95% interval for the mean. One value has none."""
    if len(values) < 2:
        return None
    from scipy.special import stdtrit  # slow to import, and one seed needs none of it

    return float(stdtrit(len(values) - 1, 1 - LEVEL / 2)) * _standard_error(values)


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
