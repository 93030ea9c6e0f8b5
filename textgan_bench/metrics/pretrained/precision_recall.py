"""Precision and recall for text (Le Bronnec et al., 2024), by nearest neighbours in a model's features."""

import numpy as np

from textgan_bench.core.metric import Measurement, MetricInputs, Parameters, UndefinedError, cached_on_owner
from textgan_bench.core.spelling import written_texts
from textgan_bench.metrics.pretrained.outputs import PretrainedMetric

NEIGHBOURS = 4
VARIANCE_KEPT = 0.9
MOST = 4000  # texts on each side, as in the paper


class _ShareInside(PretrainedMetric):
    better, size_dependent = "higher", True

    def parameters(self, inputs: MetricInputs) -> Parameters:
        n = min(inputs.evaluation.samples, len(inputs.dataset.test), MOST)
        return super().parameters(inputs) | {"k": NEIGHBOURS, "n": n}


class Precision(_ShareInside):
    """The share of samples that lie among real text, in a model's features. Needs the pretrained extra."""

    name, measures = "precision", "quality"

    def measure(self, inputs: MetricInputs) -> Measurement:
        return Measurement.mean_of(_samples_and_real_inside(inputs)[0])


class Recall(_ShareInside):
    """The share of real text that lies among the samples, in those features. Needs the pretrained extra."""

    name, measures = "recall", "coverage"

    def measure(self, inputs: MetricInputs) -> Measurement:
        return Measurement.mean_of(_samples_and_real_inside(inputs)[1])


@cached_on_owner
def _samples_and_real_inside(inputs: MetricInputs) -> tuple[np.ndarray, np.ndarray]:
    metric = Precision()
    sides = metric.equal_sides(inputs, MOST, at_least=NEIGHBOURS + 1)
    points = principal_components(np.concatenate(metric.features(inputs, *sides), dtype=np.float64))
    # Equal texts become one point, so that rounding cannot part them.
    firsts: dict[str, int] = {}
    texts = (text for side in sides for text in written_texts(side, inputs.dataset))
    points = points[[firsts.setdefault(text, index) for index, text in enumerate(texts)]]
    if len(firsts) == 1:
        raise UndefinedError("all the texts are the same")
    samples, real = np.split(points, 2)
    return inside(samples, real, NEIGHBOURS), inside(real, samples, NEIGHBOURS)


def principal_components(features: np.ndarray) -> np.ndarray:
    """The features at length one, along the fewest directions that explain 90% of their variance."""
    centred = features / np.linalg.norm(features, axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    kept = np.searchsorted(np.cumsum(variances[::-1]), VARIANCE_KEPT * variances.sum()) + 1
    return centred @ directions[:, -kept:]


def inside(points: np.ndarray, centres: np.ndarray, neighbours: int) -> np.ndarray:
    """Whether each point is strictly nearer to some centre than that centre's k-th nearest other one."""
    from scipy.spatial.distance import cdist  # it subtracts, so equal distances come out equal

    radii = np.partition(cdist(centres, centres), neighbours, axis=1)[:, neighbours]
    return (cdist(points, centres) < radii).any(axis=1)
