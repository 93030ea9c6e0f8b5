"""The share of samples that the true distribution could have written."""

import numpy as np

from textgan_bench.core.metric import Measurement, Metric, MetricInputs


class Validity(Metric):
    """The share of samples to which the oracle gives any probability: on a grammar, those that it accepts."""

    name, better, measures, needs = "validity", "higher", "quality", ("samples", "oracle")

    def measure(self, inputs: MetricInputs) -> Measurement:
        return Measurement.mean_of(np.isfinite(inputs.oracle_log_prob(inputs.samples())).all(axis=1))
