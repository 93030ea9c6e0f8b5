"""BLEU and Self-BLEU: NLTK's `sentence_bleu` with smoothing method 1, for all samples at once."""

import numpy as np

from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.metrics.evidence import Evidence
from textgan_bench.metrics.exam import Exam, Measured, Recipe, remembered, standard_error
from textgan_bench.metrics.ngrams import (
    HIGHEST_ORDER,
    known_ngrams,
    largest,
    ngrams,
    owners,
    reference_index,
    tally,
)

SMOOTHING = 0.1  # stands in for a match count of zero


def recipe(id: str, evidence: Evidence) -> Recipe:
    references = {} if id.startswith("self") else {"refs": reference_count(evidence)}
    return references | {"n": evidence.evaluation.samples}


def reference_count(evidence: Evidence) -> int:
    available = len(evidence.dataset.test)
    return min(evidence.evaluation.references or available, available)


def measure(id: str, exam: Exam) -> Measured:
    scores = _among_samples(exam) if id.startswith("self") else _against_test(exam)
    each = scores[int(id[-1]) - 1]
    return Measured(each.mean(), {"samples": len(each), "spread": standard_error(each)})


@remembered
def _against_test(exam: Exam) -> np.ndarray:
    test, count = exam.test, reference_count(exam.evidence)
    return bleu(exam.written(), test if count == len(test) else _first_references(exam.dataset, count))


@remembered
def _first_references(dataset: Dataset, count: int) -> Sentences:
    return dataset.test[:count]


@remembered
def _among_samples(exam: Exam) -> np.ndarray:
    return self_bleu(exam.written(at_least=2))


def bleu(samples: Sentences, references: Sentences) -> np.ndarray:
    """(orders, samples): row n - 1 holds each sample's BLEU-n against all the references."""
    index, owner = reference_index(references), owners(samples)
    matches = []
    for (_, starts, ranks), peaks in zip(known_ngrams(samples, index.keys), index.peaks, strict=True):
        sample, gram, counts = tally(owner[starts], ranks)
        matches.append(np.bincount(sample, np.minimum(counts, peaks[gram]), len(samples)))
    lengths = samples.lengths
    return _combined(np.stack(matches), lengths, _closest(lengths, np.sort(references.lengths), skip=0))


def self_bleu(samples: Sentences) -> np.ndarray:
    """Like `bleu`, against the other samples. A sample's duplicates are among them."""
    owner = owners(samples)
    matches = []
    for keys, starts, ranks in ngrams(samples, HIGHEST_ORDER):
        sample, gram, counts = tally(owner[starts], ranks)
        # Only a sample that alone holds an n-gram's highest count is clipped, to the runner-up's.
        leads = counts == largest(gram, counts, len(keys))[gram]
        leads &= np.bincount(gram[leads], minlength=len(keys))[gram] == 1
        runner_up = largest(gram[~leads], counts[~leads], len(keys))
        matches.append(np.bincount(sample, np.where(leads, runner_up[gram], counts), len(samples)))
    lengths = samples.lengths
    return _combined(np.stack(matches), lengths, _closest(lengths, np.sort(lengths), skip=1))


def _closest(lengths: np.ndarray, choices: np.ndarray, skip: int) -> np.ndarray:
    """The nearest of the sorted choices, the shorter on a tie. `skip` passes over a sample's own length."""
    fenced = np.concatenate([[-np.inf], choices, [np.inf]])
    place = np.searchsorted(fenced, lengths)
    below, above = fenced[place - 1], fenced[place + skip]
    return np.where(lengths - below <= above - lengths, below, above)


def _combined(matches: np.ndarray, lengths: np.ndarray, closest: np.ndarray) -> np.ndarray:
    orders = np.arange(1, len(matches) + 1)[:, None]
    precisions = np.where(matches > 0, matches, SMOOTHING) / np.maximum(lengths - orders + 1, 1)
    log_brevity = np.minimum(1 - closest / np.maximum(lengths, 1), 0)
    return np.exp(log_brevity + np.log(precisions).cumsum(axis=0) / orders) * (matches[0] > 0)
