"""Generative perplexity and entropy, the pair that papers on diffusion language models report."""

import numpy as np

from textgan_bench.core.metric import Measurement, Metric, MetricInputs
from textgan_bench.metrics.pretrained.outputs import PretrainedMetric


class GenerativePerplexity(PretrainedMetric):
    """The samples' perplexity under a pretrained language model. Needs the pretrained extra."""

    name, title, better, measures = "gen_ppl", "Gen PPL", "lower", "quality"
    needs = ("samples", "device")

    def measure(self, inputs: MetricInputs) -> Measurement:
        outputs = self.outputs(inputs, inputs.samples())
        nll, tokens, cut = np.array([(one.nll, one.tokens, one.cut) for one in outputs], np.float64).T
        mean, error = _mean_by_token(nll, tokens)
        details = {"samples": len(outputs), "tokens": tokens.sum(), "cut": cut.mean()}
        return Measurement(np.exp(mean), details | {"spread": np.exp(mean) * error})


class Entropy(Metric):
    """The entropy of the samples' word frequencies, pooled, in nats."""

    name, better, measures, size_dependent = "entropy", "higher", "coverage", True

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples = inputs.samples_with_words()
        ids, lengths = samples.ids, samples.lengths
        rows = np.repeat(np.arange(len(samples)), lengths)
        surprise = np.log(len(ids) / np.bincount(ids)[ids])
        pooled, error = _mean_by_token(np.bincount(rows, surprise, len(samples)), lengths)
        base = int(ids.max()) + 1
        pairs, counts = np.unique(rows * base + ids, return_counts=True)  # of a sample and a word
        shares = counts / lengths[pairs // base]
        within = (shares * np.log(1 / shares)).sum() / len(samples)
        return Measurement(pooled, {"samples": len(samples), "spread": error, "per_sample": within})


def _mean_by_token(sums: np.ndarray, tokens: np.ndarray) -> tuple[float, float]:
    """From each sample's sum and token count: the mean for a token, and its standard error over samples."""
    mean = sums.sum() / tokens.sum()
    return mean, np.linalg.norm(sums - mean * tokens) / tokens.sum()
