"""Negative log-likelihoods, and divergences from the oracle. All but one are in nats."""

import numpy as np

from textgan_bench.core.metric import (
    Measurement,
    Metric,
    MetricInputs,
    Parameters,
    Sampler,
    UndefinedError,
    cached_on_owner,
)
from textgan_bench.core.sentences import Sentences, Vocabulary


class NLLOracle(Metric):
    """The oracle's negative log-likelihood of the samples, in nats a token."""

    name, title, better, measures = "nll_oracle", "NLL oracle", "lower", "quality"
    needs = ("samples", "oracle")

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples, log_p = _oracle_on_samples(inputs, inputs.evaluation.samples)
        tokens = inputs.dataset.vocabulary.scored_tokens(samples)
        return Measurement(-log_p.sum() / tokens, {"samples": len(samples)})


class NLLTest(Metric):
    """The model's negative log-likelihood of the test split, in nats a real token."""

    name, title, better, measures = "nll_test", "NLL test", "lower", "coverage"
    needs = ("likelihood", "test")

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"test": min(inputs.evaluation.likelihood_sentences, len(inputs.dataset.test))}

    def measure(self, inputs: MetricInputs) -> Measurement:
        test, total = _test_nll(inputs)
        tokens = self.tokens(test, inputs.dataset.vocabulary)
        return Measurement(total / tokens, {"sentences": len(test), "tokens": tokens})

    def tokens(self, test: Sentences, vocabulary: Vocabulary) -> int:
        return vocabulary.scored_tokens(test)


class NLLTestPadded(NLLTest):
    """nll_test with padding counted as tokens, as the papers count it."""

    name, title = "nll_test_padded", "NLL test padded"

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return super().parameters(inputs) | {"len": inputs.dataset.vocabulary.max_length}

    def tokens(self, test: Sentences, vocabulary: Vocabulary) -> int:
        return len(test) * vocabulary.max_length


class BitsPerCharacter(NLLTest):
    """nll_test's sum in bits, for each character of the text. It compares models with different tokens."""

    name, title = "bits_per_character", "Bits/char"

    def measure(self, inputs: MetricInputs) -> Measurement:
        test, total = _test_nll(inputs)
        vocabulary = inputs.dataset.vocabulary
        scored = vocabulary.trimmed(vocabulary.padded(test))
        if not vocabulary.has_end:
            raise UndefinedError("the synthetic test is not text")
        if unknown := np.count_nonzero(scored.ids == vocabulary.unknown):
            raise UndefinedError(f"{unknown:,} test tokens are unknown; with the tokenizer bpe none is")
        ends = vocabulary.scored_tokens(test) - len(scored.ids)  # each counts as one character
        characters = sum(map(len, vocabulary.decode(scored))) + ends
        return Measurement(total / np.log(2) / characters, {"sentences": len(test), "characters": characters})


class _SumAtCheckpoint(Metric):
    parts: tuple[NLLOracle | NLLTest, ...]
    better = "lower"

    def signature(self, inputs: MetricInputs) -> str:
        return f"{self.name}|{'+'.join(part.signature(inputs) for part in self.parts)}"

    def measure(self, inputs: MetricInputs) -> float:
        return sum(part.measure(inputs).value for part in self.parts)


class NLLTestBest(_SumAtCheckpoint):
    """nll_test at the step with the best validation NLL."""

    name, title, measures, needs = "nll_test_best", "NLL test best", "coverage", NLLTest.needs
    checkpoint, parts = "selected", (NLLTest(),)


class NLLSumBest(_SumAtCheckpoint):
    """nll_oracle plus nll_test, at the step where nll_oracle plus validation NLL was lowest."""

    name, title, measures, needs = "nll_sum_best", "NLL sum best", "both", NLLOracle.needs + NLLTest.needs
    checkpoint, parts = "balanced", (NLLOracle(), NLLTest())


class JSDToken(Metric):
    """CoT's divergence from the oracle, mixed token by token and summed over the sentence."""

    name, title, better, measures = "jsd_token", "JSD token", "lower", "both"
    needs = ("samples", "oracle", "likelihood")

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"n": inputs.evaluation.jsd_samples}

    def measure(self, inputs: MetricInputs) -> Measurement:
        sides = [self.units(side) for side in _both_sides(inputs)]
        return Measurement(sum(map(_against_mixture, sides)) / 2, {"samples": sides[1].shape[1]})

    def units(self, log_probs: np.ndarray) -> np.ndarray:
        """The log-probabilities of the units that the mixture is taken over: here, tokens."""
        return log_probs


class JSD(JSDToken):
    """Jensen-Shannon divergence from the oracle over whole sentences; at most ln 2."""

    name, title = "jsd", "JSD"

    def units(self, log_probs: np.ndarray) -> np.ndarray:
        return log_probs.sum(axis=2, keepdims=True)


@cached_on_owner
def _test_nll(inputs: MetricInputs) -> tuple[Sentences, float]:
    test = inputs.dataset.test.evenly(inputs.evaluation.likelihood_sentences)
    return test, -inputs.log_prob(test).sum()


@cached_on_owner
def _oracle_on_samples(inputs: MetricInputs, n: int) -> tuple[Sentences, np.ndarray]:
    samples = inputs.samples_with_words(n)
    return samples, inputs.oracle_log_prob(samples)


@cached_on_owner
def _oracle_draw(oracle: Sampler, n: int) -> tuple[Sentences, np.ndarray]:
    assert oracle.log_prob
    sentences = oracle.sample(n, 1.0)
    return sentences, oracle.log_prob(sentences, 1.0)


@cached_on_owner
def _both_sides(inputs: MetricInputs) -> list[np.ndarray]:
    """For the oracle's sentences and then the model's: (2, n, time), their own source's log p first."""
    assert inputs.oracle
    real, oracle_on_real = _oracle_draw(inputs.oracle, inputs.evaluation.jsd_samples)
    samples, oracle_on_samples = _oracle_on_samples(inputs, inputs.evaluation.jsd_samples)
    return [
        np.stack([oracle_on_real, inputs.log_prob(real)]),
        np.stack([inputs.log_prob(samples), oracle_on_samples]),
    ]


def _against_mixture(side: np.ndarray) -> float:
    """The mean over sentences of Σ log(2p / (p + q))."""
    own, other = side
    with np.errstate(invalid="ignore"):  # a diverged model gives NaN, which the score reports
        return float((np.log(2) - np.logaddexp(0, other - own)).sum(axis=1).mean())
