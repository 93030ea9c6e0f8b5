"""From a row's gains over the baseline, seed by seed, to its verdict.

The baseline has two checkpoints, and either may be the stronger. A row is better or worse only if it is so
against both. Otherwise a copy of the baseline would win or lose by its choice of checkpoint alone.
"""

from dataclasses import dataclass
from math import sqrt

from textgan_bench.results import statistics
from textgan_bench.results.rows import Verdict

# Below the promised one table in twenty, since gains are only roughly normal and the test only roughly exact.
LEVEL = 0.04
FEWEST_SEEDS, MOST_SEEDS = 3, 20  # that are ever suggested


@dataclass(frozen=True)
class Evidence:
    gains: list[list[float]]  # against each checkpoint of the baseline, for each seed; positive is better
    margin: float  # the largest gain or loss that is too small to matter

    @property
    def seeds(self) -> int:
        return min(map(len, self.gains), default=0)

    @property
    def least_gain(self) -> float:
        """The mean gain nearest to zero, or zero if the row lies between the checkpoints."""
        means = [statistics.mean(gains) for gains in self.gains]
        return max(0.0, min(means)) + min(0.0, max(means))

    @property
    def p_value(self) -> float | None:
        """An intersection-union test, whose p is the largest of its parts. None if nothing varies."""
        parts = [statistics.p_value(gains) for gains in self.gains]
        if all(part is None for part in parts):
            return None
        return max(1.0 if part is None or not self.least_gain else part for part in parts)

    @property
    def is_equivalent(self) -> bool:
        """Whether the 95% interval against some checkpoint lies within the margin."""
        return any(
            (half := statistics.margin(gains)) is not None
            and abs(statistics.mean(gains)) + half <= self.margin
            for gains in self.gains
        )

    def verdict(self, corrected_p: float | None) -> Verdict:
        """The margin also keeps a steady error of interpolation from becoming a win, given enough seeds."""
        if corrected_p is not None and corrected_p < LEVEL and abs(self.least_gain) > self.margin:
            return "better" if self.least_gain > 0 else "worse"
        return "no difference" if self.is_equivalent else "undecided"

    def seeds_to_decide(self, tests: int) -> int | None:
        """How many seeds would give a verdict if means and spreads stayed as they are. None if too many."""
        if self.seeds < FEWEST_SEEDS:
            return FEWEST_SEEDS
        spreads = [(abs(statistics.mean(gains)), statistics.deviation(gains)) for gains in self.gains]
        for seeds in range(self.seeds + 1, MOST_SEEDS + 1):
            plain = statistics.critical_t(seeds) / sqrt(seeds)
            corrected = statistics.critical_t(seeds, LEVEL / max(tests, 1)) / sqrt(seeds)
            if any(size + plain * spread <= self.margin for size, spread in spreads) or (
                abs(self.least_gain) > self.margin
                and all(size > corrected * spread for size, spread in spreads)
            ):
                return seeds
        return None
