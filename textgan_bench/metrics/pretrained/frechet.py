"""The Fréchet BERT distance (Alihosseini et al., 2019)."""

import numpy as np

from textgan_bench.core.errors import InputError
from textgan_bench.core.hub import WEIGHT_FILES, Pretrained
from textgan_bench.core.metric import Measurement, MetricInputs, Parameters
from textgan_bench.metrics.pretrained.outputs import PretrainedMetric


class FBD(PretrainedMetric):
    """The Fréchet distance from the test split, in BERT's features. Needs the pretrained extra."""

    name, better, measures, size_dependent = "fbd", "lower", "both", True

    def model_name(self, inputs: MetricInputs) -> str:
        return inputs.evaluation.encoder

    def pooling(self, source: Pretrained) -> str:
        """A pooler layer that the files lack would be random."""
        from safetensors import SafetensorError, safe_open

        names = []
        for file in (file for pattern in WEIGHT_FILES for file in source.folder.glob(pattern)):
            try:
                with safe_open(file, "numpy") as weights:
                    names += weights.keys()
            except SafetensorError as error:
                raise InputError(f"{file} is damaged: {error}") from None
        return "pooler" if any("pooler." in name for name in names) else "mean"

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return super().parameters(inputs) | {"n": min(inputs.evaluation.samples, len(inputs.dataset.test))}

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples, real = self.equal_sides(inputs, inputs.evaluation.samples, at_least=2)
        return Measurement(frechet_distance(*self.features(inputs, samples, real)), {"samples": len(samples)})


def frechet_distance(first: np.ndarray, second: np.ndarray) -> float:
    """The squared distance between Gaussians fitted to two (n, width) sets.

    With covariances RᵀR and SᵀS, the trace of their product's root is the sum of RSᵀ's singular values.
    Unlike a general matrix root, that holds where there are fewer points than dimensions.
    """
    sides = [side.astype(np.float64) for side in (first, second)]
    r, s = (np.linalg.qr((side - side.mean(axis=0)) / np.sqrt(len(side) - 1), mode="r") for side in sides)
    shift = sides[0].mean(axis=0) - sides[1].mean(axis=0)
    return max(0.0, shift @ shift + (r**2).sum() + (s**2).sum() - 2 * np.linalg.svdvals(r @ s.T).sum())
