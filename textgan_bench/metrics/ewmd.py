"""Estimated Word Mover's Distance (Lu et al., 2019), as far as the authors' code defines it."""

from dataclasses import replace

import numpy as np

from textgan_bench.core.metric import (
    Measurement,
    Metric,
    MetricInputs,
    Parameters,
    UndefinedError,
    cached_on_owner,
)
from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary

MIN_SENTENCES = 4  # on each side: two to train the critic, and two for a spread
MAX_TOKENS = 128  # that the critic reads, so that one very long line does not slow every batch


class _EWMD(Metric):
    split: str
    better, measures = "lower", "both"

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"steps": inputs.evaluation.critic_steps, "n": inputs.evaluation.samples}

    def measure(self, inputs: MetricInputs) -> Measurement:
        split = getattr(inputs.dataset, self.split)
        n, steps, device = inputs.evaluation.samples, inputs.evaluation.critic_steps, inputs.device
        samples = inputs.samples_with_words(at_least=MIN_SENTENCES)
        if len(split) < 2 * MIN_SENTENCES:
            raise UndefinedError(f"needs at least {2 * MIN_SENTENCES} real sentences")
        value, spread = _estimate(split.evenly(n), samples, inputs.dataset.vocabulary, steps, device)
        floor, floor_spread = _floor(inputs.dataset, split, n, steps, device)
        details = {"spread": spread, "floor": floor, "floor_spread": floor_spread, "samples": len(samples)}
        return Measurement(value, details)


class EWMDTest(_EWMD):
    """A trained critic's estimate of the Wasserstein distance to the test split."""

    name, title, split, needs = "ewmd_test", "eWMD test", "test", ("samples", "test", "device")


class EWMDTrain(_EWMD):
    """A trained critic's estimate of the Wasserstein distance to the training split."""

    name, title, split, needs = "ewmd_train", "eWMD train", "train", ("samples", "train", "device")


@cached_on_owner
def _floor(dataset: Dataset, split: Sentences, n: int, steps: int, device: str) -> tuple[float, float]:
    """The same estimate between two random halves of the real text."""
    real = split[np.random.default_rng(0).permutation(len(split))[: 2 * n]]
    return _estimate(real[0::2], real[1::2], dataset.vocabulary, steps, device)


def _estimate(
    real: Sentences, generated: Sentences, vocabulary: Vocabulary, steps: int, device: str
) -> tuple[float, float]:
    from textgan_bench.metrics.critic import critic_gap

    view = replace(vocabulary, max_length=min(vocabulary.max_length, MAX_TOKENS))
    return critic_gap(view.padded(real), view.padded(generated), view.pad + 1, steps, device)
