"""How well a method's discriminator tells validation sentences from samples, as measured during training."""

import numpy as np

from textgan_bench.core.metric import Measurement, Metric, MetricInputs, UndefinedError


def area_under_curve(real: np.ndarray, generated: np.ndarray) -> float:
    """The chance that a real sentence scores above a generated one. A tie counts half."""
    ordered = np.sort(generated)
    below, not_above = (ordered.searchsorted(real, side).mean() for side in ("left", "right"))
    return float((below + not_above) / (2 * len(ordered)))


class DiscriminatorAUC(Metric):
    """The discriminator's area under the ROC curve at the end of training; 0.5 is chance."""

    name, title, needs = "discriminator_auc", "AUC", ("run",)

    def measure(self, inputs: MetricInputs) -> Measurement:
        values = _last_phase(inputs)
        return Measurement(values[-1], {"pretrained": values[0], "highest": max(values)})


class PretrainedDiscriminatorAUC(Metric):
    """The same before the generator first learns from it."""

    name, title, needs = "discriminator_auc_pretrained", "AUC pre-trained", ("run",)

    def measure(self, inputs: MetricInputs) -> float:
        return _last_phase(inputs)[0]


def _last_phase(inputs: MetricInputs) -> list[float]:
    assert inputs.training
    for curve in reversed(inputs.training.curves):
        values = [value for value in curve.values.get(DiscriminatorAUC.name, ()) if value is not None]
        if values and not curve.pretraining:
            return values
    raise UndefinedError("no discriminator")
