"""Novelty and diversity (Wang and Wan, 2018): a sample's distance from its nearest sentence, as word sets."""

from itertools import pairwise

import numpy as np

from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.metrics.evidence import Evidence
from textgan_bench.metrics.exam import (
    Exam,
    Measured,
    Recipe,
    UndefinedError,
    in_vocabulary,
    remembered,
    standard_error,
)
from textgan_bench.metrics.ngrams import owners, tally

DENSE_SHARE = 1 / 64  # for a word in more of the sentences, adding a whole row beats visiting each of them


def recipe(id: str, evidence: Evidence) -> Recipe:
    return {"n": evidence.evaluation.jaccard_samples}


def measure(id: str, exam: Exam) -> Measured:
    samples = exam.written(exam.evaluation.jaccard_samples)
    samples = samples[samples.lengths > 0]  # or writing nothing would be perfectly novel
    nearest = _nearest_in_training(samples, exam) if id == "novelty" else _nearest_other(samples)
    return Measured(1 - nearest.mean(), {"samples": len(samples), "spread": standard_error(nearest)})


def _nearest_other(samples: Sentences) -> np.ndarray:
    if len(samples) < 2:
        raise UndefinedError("needs at least 2 samples")
    return WordSets(samples).nearest(samples, leave_out=True)


def _nearest_in_training(samples: Sentences, exam: Exam) -> np.ndarray:
    """A sample with the unknown word meets the training text as models see it, so a copy is not novel."""
    train, unknown = exam.train, exam.dataset.vocabulary.unknown
    has_unknown = np.bincount(owners(samples), samples.ids == unknown, len(samples)) > 0
    nearest = np.empty(len(samples))
    if has_unknown.any():
        nearest[has_unknown] = _sets_as_seen(exam.dataset).nearest(samples[has_unknown])
    if not has_unknown.all():
        nearest[~has_unknown] = _sets_as_written(train).nearest(samples[~has_unknown])
    return nearest


@remembered
def _sets_as_seen(dataset: Dataset) -> WordSets:
    return WordSets(in_vocabulary(dataset.train, dataset.vocabulary))


@remembered
def _sets_as_written(train: Sentences) -> WordSets:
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
