"""Signs of a broken model that counts of equal samples miss. Each is read beside real text's own value."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, NamedTuple

import numpy as np

from textgan_bench.core.metric import (
    Measurement,
    Metric,
    MetricInputs,
    Parameters,
    UndefinedError,
    cached_on_owner,
)
from textgan_bench.core.score import Failure, Need
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.metrics.jaccard import WordSets
from textgan_bench.metrics.ngrams import known_ngrams, ngrams, owners
from textgan_bench.metrics.perplexity import KneserNey
from textgan_bench.metrics.rates import measured_share

SAMPLES = 1000  # at most; these signs have only to show what is gross
FEWEST_HELD_OUT = 20
RARELY = 0.01  # the share of held-out sentences that count as near copies, in each of two ways
ORDER_SENTENCES = 20_000  # of the training split, at most, behind the model that judges word order
STEP = 0.05  # in 1 / temperature


class _Sign(Metric):
    better, measures = "lower", "failure"
    needs: ClassVar[tuple[Need, ...]] = ("samples", "train")

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"n": _count(inputs)}


class NearCopies(_Sign):
    """The share of samples that are closer to the training text than 99% of new held-out sentences are.

    A sample is that close by its words in common with one sentence, or by the longest passage that it quotes.
    """

    name, title = "near_copy_rate", "Near copies"
    failure = Failure(wording="{:.0%} of its samples are near copies", tolerance=0.25, strict_tolerance=0.03)

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples, usual = _samples(inputs), _usual_closeness(inputs.dataset)
        if usual is None:
            raise UndefinedError(
                f"needs {FEWEST_HELD_OUT} held-out sentences that are not training sentences"
            )
        near = usual.sets.nearest(samples) > usual.similarity
        for quoting in islice(_quoting(samples, usual.train, usual.passage), usual.passage - 1, None):
            near |= quoting
        return measured_share(float(near.mean()), len(samples))


class LengthDistance(_Sign):
    """The Kolmogorov-Smirnov distance between the lengths of samples and of training sentences.

    It is at most the share of samples whose length would have to change for the two to agree.
    """

    name, title = "length_distance", "Length distance"
    failure = Failure(
        wording="its lengths are {:.0%} off the training text's", tolerance=0.3, strict_tolerance=0.03
    )

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples, limit = inputs.samples_with_words(_count(inputs)), inputs.dataset.vocabulary.max_length
        ours, theirs = (
            np.bincount(np.minimum(text.lengths, limit), minlength=limit + 1).cumsum() / len(text)
            for text in (samples, inputs.dataset.train)
        )
        widest = np.abs(ours - theirs).argmax()
        return Measurement(abs(ours - theirs)[widest], measured_share(ours[widest], len(samples)).details)


class Disorder(_Sign):
    """The share of real text's word order that the samples lack: 1 for words drawn one by one.

    Word order is what a trigram model of the training split gains on a text over that text's words shuffled.
    """

    name = "disorder"
    failure = Failure(wording="it is {:.0%} of the way to mere word frequencies", tolerance=0.8)

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples, real = _samples(inputs), _real_order(inputs.dataset)
        if real is None:
            raise UndefinedError("held-out text shows too little word order to measure")
        gain, _ = _word_order(samples, inputs.dataset)
        # No spread is given: an allowance for noise on top of this tolerance would let random words through.
        return Measurement(1 - gain / real, {"samples": len(samples)})


class LikelihoodMismatch(_Sign):
    """How much colder or hotter the samples are than the model's own likelihood says, as a share.

    A frontier with a likelihood on one axis holds only if the samples come from that very distribution.
    """

    name, title, needs = "likelihood_mismatch", "Likelihood mismatch", ("samples", "likelihood")
    failure = Failure(
        wording="its samples' temperature is {:.0%} off its likelihood's", strict_tolerance=0.02
    )

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples, log_prob = _samples(inputs)[: SAMPLES // 2], inputs.model.log_prob
        assert log_prob
        vocabulary = inputs.dataset.vocabulary
        if not vocabulary.has_end and (samples.lengths < vocabulary.max_length).any():
            raise UndefinedError("some samples are too short to have a likelihood")
        hot, usual, cold = (
            log_prob(samples, inputs.temperature / sharpness).sum(axis=1, dtype=np.float64)
            for sharpness in (1 - STEP, 1, 1 + STEP)
        )
        if not np.isfinite([hot, usual, cold]).all():
            return Measurement(1.0, {"samples": len(samples)})  # it writes what it calls impossible
        curvature = (2 * usual - hot - cold).mean() / STEP**2
        if curvature <= 0:
            return Measurement(1.0, {"samples": len(samples)})  # its likelihood ignores the temperature
        # One Newton step towards the 1 / temperature at which the samples are most likely.
        shift, details = Measurement.mean_of((cold - hot) / (2 * STEP * curvature))
        return Measurement(abs(shift), details)


def _count(inputs: MetricInputs) -> int:
    return min(SAMPLES, inputs.evaluation.samples)


def _samples(inputs: MetricInputs) -> Sentences:
    return _as_seen(inputs.samples_with_words(_count(inputs)), inputs.dataset)


def _as_seen(sentences: Sentences, dataset: Dataset) -> Sentences:
    """Those that have words, with rare words unknown, so that real text looks as a model's would."""
    return dataset.vocabulary.restricted(sentences[sentences.lengths > 0])


class _Closeness(NamedTuple):
    train: Sentences
    sets: WordSets
    similarity: float  # held-out sentences rarely share more of their words with a training sentence
    passage: int  # and rarely quote so many tokens in a row


@cached_on_owner
def _usual_closeness(dataset: Dataset) -> _Closeness | None:
    train, held_out = _as_seen(dataset.train, dataset), _as_seen(dataset.validation.evenly(SAMPLES), dataset)
    sets = WordSets(train)
    similarities = sets.nearest(held_out)
    new = similarities < 1
    if new.sum() < FEWEST_HELD_OUT:
        return None
    orders = _quoting(held_out[new], train, int(held_out.lengths.max()) + 1)
    passage = next(order for order, quoting in enumerate(orders, 1) if quoting.mean() <= RARELY)
    return _Closeness(train, sets, np.quantile(similarities[new], 1 - RARELY, method="higher"), passage)


def _quoting(sentences: Sentences, train: Sentences, longest: int) -> Iterator[np.ndarray]:
    """For n from 1 to `longest`: whether each sentence has an n-gram of the training text."""
    ours, owner = list(ngrams(sentences, longest)), owners(sentences)
    # The few sentences are indexed and the training text is only scanned, since it may be very large.
    for grams, found in zip(ours, known_ngrams(train, (one.keys for one in ours)), strict=True):
        quoted = np.bincount(found.ranks, minlength=len(grams.keys)) > 0
        yield np.bincount(owner[grams.starts[quoted[grams.ranks]]], minlength=len(sentences)) > 0


@cached_on_owner
def _order_model(dataset: Dataset) -> KneserNey:
    return KneserNey(_as_seen(dataset.train.evenly(ORDER_SENTENCES), dataset), dataset.vocabulary.size + 1)


def _word_order(text: Sentences, dataset: Dataset) -> tuple[float, float]:
    """In nats a token, with its standard error."""
    shuffled = Sentences(np.random.RandomState(0).permutation(text.ids), text.offsets)
    ordered, unordered = (np.log(_order_model(dataset).probabilities(one)) for one in (text, shuffled))
    gain, details = Measurement.mean_of(ordered - unordered)
    return gain, details["spread"]


@cached_on_owner
def _real_order(dataset: Dataset) -> float | None:
    held_out = _as_seen(dataset.validation.evenly(SAMPLES), dataset)
    if len(held_out) < FEWEST_HELD_OUT:
        return None
    gain, error = _word_order(held_out, dataset)
    return gain if gain > 10 * error else None
