"""What the metrics of one call have in common, and the means to do shared work once."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from textgan_bench.core.sentences import Sentences, Vocabulary
from textgan_bench.metrics.evidence import Evidence

Function = TypeVar("Function", bound=Callable[..., Any])
Recipe = dict[str, object]  # the settings behind a value, in the order that its signature shows them


class UndefinedError(Exception):
    """A metric has no value here. The message is the reason that tables show."""


class Measured(NamedTuple):
    value: float
    details: dict[str, float]


def standard_error(values: np.ndarray) -> float:
    return float(values.std() / np.sqrt(len(values)))


def remembered[Function: Callable[..., Any]](function: Function) -> Function:
    """Keep a function's results for as long as its first argument lives."""
    results: WeakKeyDictionary[Any, dict[tuple, Any]] = WeakKeyDictionary()

    @wraps(function)
    def recall(owner: Any, *arguments: Any) -> Any:
        known = results.setdefault(owner, {})
        if arguments not in known:
            known[arguments] = function(owner, *arguments)
        return known[arguments]

    return cast(Function, recall)


def evenly(sentences: Sentences, n: int) -> Sentences:
    """At most n sentences, evenly spaced, since a file's head is seldom typical of it."""
    return sentences[np.arange(min(n, len(sentences))) * max(n, len(sentences)) // n]


def in_vocabulary(sentences: Sentences, vocabulary: Vocabulary) -> Sentences:
    """The sentences with every word that a model cannot write made unknown."""
    if vocabulary.unknown is None:
        return sentences
    ids = np.where(sentences.ids < vocabulary.size, sentences.ids, vocabulary.unknown)
    return Sentences(ids, sentences.offsets)


class Exam:
    """One sitting of a writer, whose answers are asked for once. A model may change between sittings."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.dataset = evidence.dataset
        self.evaluation = evidence.evaluation

    @remembered
    def _draw(self, n: int) -> Sentences:
        return self.evidence.writer.sample(n, self.evidence.temperature)

    def samples(self, n: int | None = None, *, at_least: int = 1) -> Sentences:
        """Smaller sets come out of the usual draw, so a score never depends on what else was asked for."""
        n = n or self.evaluation.samples
        samples = evenly(self._draw(max(n, self.evaluation.samples)), n)
        if len(samples) < at_least:
            raise UndefinedError(f"needs at least {at_least} samples" if len(samples) else "no samples")
        return samples

    def written(self, n: int | None = None, *, at_least: int = 1) -> Sentences:
        """The samples, for a metric that means nothing unless one of them holds a word."""
        samples = self.samples(n, at_least=at_least)
        if not len(samples.ids):
            raise UndefinedError("every sample is empty")
        return samples

    @property
    def train(self) -> Sentences:
        return _with_text(self.dataset.train, "training")

    @property
    def test(self) -> Sentences:
        return _with_text(self.dataset.test, "test")


def _with_text(split: Sentences, name: str) -> Sentences:
    if not len(split.ids):
        raise UndefinedError(f"no {name} text")
    return split
