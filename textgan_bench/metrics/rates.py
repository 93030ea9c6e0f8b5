"""Plain shares of the output, which show when another score has been earned by writing badly."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.metrics.evidence import Evidence
from textgan_bench.metrics.exam import Exam, Measured, Recipe, UndefinedError, in_vocabulary, remembered


def recipe(id: str, evidence: Evidence) -> Recipe:
    return {"n": evidence.evaluation.samples}


def measure(id: str, exam: Exam) -> Measured:
    return Measured(_RATES[id](exam), {"samples": len(exam.samples())})


def _empty(exam: Exam) -> float:
    return float(np.mean(exam.samples().lengths == 0))


def _repeated(exam: Exam) -> float:
    samples = exam.samples()
    return 1 - len(set(_as_bytes(samples))) / len(samples)


def _unknown(exam: Exam) -> float:
    """Real text's rare words count too: its row shows the rate that a faithful model would have."""
    vocabulary = exam.dataset.vocabulary
    if vocabulary.unknown is None:
        raise UndefinedError("the synthetic test has no unknown word")
    return float(np.mean(in_vocabulary(exam.written(), vocabulary).ids == vocabulary.unknown))


def _cut(exam: Exam) -> float:
    vocabulary = exam.dataset.vocabulary
    if vocabulary.end is None:
        raise UndefinedError("the synthetic test has sentences of one length")
    return float(np.mean(exam.samples().lengths >= vocabulary.max_length))


def _copied(exam: Exam) -> float:
    originals = _training_sentences(exam.dataset, exam.train)
    return float(np.mean([sample in originals for sample in _as_bytes(exam.samples())]))


@remembered
def _training_sentences(dataset: Dataset, train: Sentences) -> set[bytes]:
    """As written, and as a model sees them: with rare words unknown, and cut."""
    seen = _as_bytes(in_vocabulary(train, dataset.vocabulary))
    limit = dataset.vocabulary.max_length * train.ids.itemsize
    return {*_as_bytes(train), *(sentence[:limit] for sentence in seen)}


def _as_bytes(sentences: Sentences) -> Iterator[bytes]:
    content, offsets = sentences.ids.tobytes(), sentences.offsets * sentences.ids.itemsize
    return (content[start:stop] for start, stop in pairwise(offsets.tolist()))


_RATES = {
    "empty_rate": _empty,
    "repeat_rate": _repeated,
    "unknown_rate": _unknown,
    "cut_rate": _cut,
    "copy_rate": _copied,
}
