"""The column that compares temperature curves."""

from textgan_bench.core.metric import Metric, MetricInputs, UndefinedError


class FrontierGain(Metric):
    """Quality gained over the baseline's temperature curve, at equal coverage.

    A suite that lists it has each run's curve measured. The table then sets it against the baseline's.
    """

    name, title, better, measures, needs = "frontier_gain", "Frontier gain", "higher", "both", ("frontier",)

    def measure(self, inputs: MetricInputs) -> float:
        raise UndefinedError("it takes a baseline")
