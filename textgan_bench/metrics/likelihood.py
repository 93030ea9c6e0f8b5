"""Negative log-likelihoods, and divergences from the oracle. All are in nats."""

from collections.abc import Callable

import numpy as np

from textgan_bench.core.sentences import Sentences, Vocabulary
from textgan_bench.metrics.evidence import Evidence, Writer
from textgan_bench.metrics.exam import Exam, Measured, Recipe, UndefinedError, evenly, remembered

LogProb = Callable[[Sentences, float], np.ndarray]


def recipe(id: str, evidence: Evidence) -> Recipe:
    evaluation = evidence.evaluation
    if id == "nll_oracle":
        return {"n": evaluation.samples}
    if id.startswith("jsd"):
        return {"n": evaluation.jsd_samples}
    padding: Recipe = {"len": evidence.dataset.vocabulary.max_length} if id == "nll_test_padded" else {}
    return {"test": min(evaluation.likelihood_sentences, len(evidence.dataset.test)), **padding}


def measure(id: str, exam: Exam) -> Measured:
    vocabulary = exam.dataset.vocabulary
    if id == "nll_oracle":
        samples, log_p = _oracle_on_samples(exam, exam.evaluation.samples)
        return Measured(-log_p.sum() / scored_tokens(samples, vocabulary), {"samples": len(samples)})
    if id.startswith("jsd"):
        sides = _both_sides(exam)
        if id == "jsd":
            sides = [side.sum(axis=2, keepdims=True) for side in sides]
        return Measured(sum(map(_against_mixture, sides)) / 2, {"samples": sides[1].shape[1]})
    test, total = _test_nll(exam)
    tokens = scored_tokens(test, vocabulary) if id == "nll_test" else len(test) * vocabulary.max_length
    return Measured(total / tokens, {"sentences": len(test), "tokens": tokens})


def scored_tokens(sentences: Sentences, vocabulary: Vocabulary) -> int:
    """Words and end tokens. A sentence that is cut has no end token."""
    return int(np.minimum(sentences.lengths + vocabulary.has_end, vocabulary.max_length).sum())


def _likelihood(writer: Writer) -> LogProb:
    log_prob = writer.log_prob
    if log_prob is None:
        raise UndefinedError("no likelihood")
    return lambda sentences, temperature: log_prob(sentences, temperature).astype(np.float64)


def _oracle(exam: Exam) -> Writer:
    if exam.evidence.oracle is None:
        raise UndefinedError("only the synthetic test has an oracle")
    return exam.evidence.oracle


@remembered
def _test_nll(exam: Exam) -> tuple[Sentences, float]:
    log_prob = _likelihood(exam.evidence.writer)
    test = evenly(exam.test, exam.evaluation.likelihood_sentences)
    return test, -log_prob(test, exam.evidence.temperature).sum()


@remembered
def _oracle_on_samples(exam: Exam, n: int) -> tuple[Sentences, np.ndarray]:
    log_prob = _likelihood(_oracle(exam))
    samples = exam.written(n)
    return samples, log_prob(samples, 1.0)


@remembered
def _oracle_draw(oracle: Writer, n: int) -> tuple[Sentences, np.ndarray]:
    sentences = oracle.sample(n, 1.0)
    return sentences, _likelihood(oracle)(sentences, 1.0)


@remembered
def _both_sides(exam: Exam) -> list[np.ndarray]:
    """For the oracle's sentences and then the model's: (2, n, time), the author's log-probabilities first."""
    oracle, log_prob = _oracle(exam), _likelihood(exam.evidence.writer)
    n, temperature = exam.evaluation.jsd_samples, exam.evidence.temperature
    real, oracle_on_real = _oracle_draw(oracle, n)
    samples, oracle_on_samples = _oracle_on_samples(exam, n)
    return [
        np.stack([oracle_on_real, log_prob(real, temperature)]),
        np.stack([log_prob(samples, temperature), oracle_on_samples]),
    ]


def _against_mixture(side: np.ndarray) -> float:
    """The mean over sentences of Σ log(2p / (p + q))."""
    own, other = side
    with np.errstate(invalid="ignore"):  # a diverged model gives NaN, which the score reports
        return float((np.log(2) - np.logaddexp(0, other - own)).sum(axis=1).mean())
