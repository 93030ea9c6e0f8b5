"""Novelty and diversity (Wang and Wan, 2018): a sample's distance from its nearest sentence, as word sets."""

from itertools import pairwise

import numpy as np

from textgan_bench.core.metric import (
    Measurement,
    Metric,
    MetricInputs,
    Parameters,
    UndefinedError,
    cached_on_owner,
)
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.metrics.ngrams import owners, tally

DENSE_SHARE = 1 / 64  # a word in a larger share of the sentences is stored as a dense row, for speed


class Diversity(Metric):
    """One minus the Jaccard similarity of a sample to its nearest other sample."""

    name, better, measures, size_dependent = "diversity", "higher", "coverage", True

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"n": inputs.evaluation.jaccard_samples}

    def measure(self, inputs: MetricInputs) -> Measurement:
        if len(samples := _word_samples(inputs)) < 2:
            raise UndefinedError("needs at least 2 samples")
        return _distance(WordSets(samples).nearest(samples, leave_out=True))


class Novelty(Metric):
    """One minus the Jaccard similarity of a sample to its nearest training sentence."""

    name, better, needs = "novelty", "higher", ("samples", "train")

    def parameters(self, inputs: MetricInputs) -> Parameters:
        return {"n": inputs.evaluation.jaccard_samples}

    def measure(self, inputs: MetricInputs) -> Measurement:
        samples, dataset = _word_samples(inputs), inputs.dataset
        # Compare samples that have <unk> with training text that has it too, or copies would seem novel.
        unknown = np.bincount(owners(samples), samples.ids == dataset.vocabulary.unknown, len(samples)) > 0
        nearest = np.empty(len(samples))
        if unknown.any():
            nearest[unknown] = _sets_with_unknown(dataset).nearest(samples[unknown])
        if not unknown.all():
            nearest[~unknown] = _sets_with_rare_words(dataset.train).nearest(samples[~unknown])
        return _distance(nearest)


def _word_samples(inputs: MetricInputs) -> Sentences:
    samples = inputs.samples_with_words(inputs.evaluation.jaccard_samples)
    return samples[samples.lengths > 0]  # or writing nothing would be perfectly novel


def _distance(similarities: np.ndarray) -> Measurement:
    similarity, details = Measurement.mean_of(similarities)
    return Measurement(1 - similarity, details)


@cached_on_owner
def _sets_with_unknown(dataset: Dataset) -> WordSets:
    return WordSets(dataset.vocabulary.restricted(dataset.train))


@cached_on_owner
def _sets_with_rare_words(train: Sentences) -> WordSets:
    return WordSets(train)


def _without_repeats(sentences: Sentences) -> Sentences:
    owner, words, _ = tally(owners(sentences), sentences.ids)
    return Sentences.from_lengths(words, np.bincount(owner, minlength=len(sentences)))


class WordSets:
    """An inverted index of sentences, sorted by their number of different words.

    Among sets of one size the nearest has the largest intersection, so a query adds up small integers and
    divides only once for each size.
    """

    def __init__(self, sentences: Sentences) -> None:
        sets = _without_repeats(sentences)
        by_size = np.argsort(sets.lengths, kind="stable")
        self.places = np.argsort(by_size)
        self.sizes, self.size_starts = np.unique(sets.lengths[by_size], return_index=True)
        self.counter = np.min_scalar_type(self.sizes[-1])
        words, holders, _ = tally(sets.ids, self.places[owners(sets)])
        self.rows: dict[int, np.ndarray] = {}  # for a common word, a 1 for each sentence that holds it
        self.holders: dict[int, np.ndarray] = {}  # for any other, the places of those sentences
        for start, stop in pairwise([*np.flatnonzero(np.diff(words, prepend=-1)), len(words)]):
            word, places = int(words[start]), holders[start:stop]
            if len(places) > DENSE_SHARE * len(sets):
                self.rows[word] = np.bincount(places, minlength=len(sets)).astype(self.counter)
            else:
                self.holders[word] = places

    def nearest(self, queries: Sentences, *, leave_out: bool = False) -> np.ndarray:
        """Each query's highest Jaccard similarity. With `leave_out`, query i is not compared with set i."""
        similarities = np.empty(len(queries))
        common = np.empty(len(self.places), self.counter)
        for number, words in enumerate(map(set, queries)):
            common.fill(0)
            for word in words:
                if word in self.rows:
                    common += self.rows[word]
                elif word in self.holders:
                    common[self.holders[word]] += 1
            if leave_out:
                common[self.places[number]] = 0
            most = np.maximum.reduceat(common, self.size_starts)
            similarities[number] = (most / (self.sizes + len(words) - most)).max()
        return similarities
