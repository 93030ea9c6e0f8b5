"""The contract between a metric and the harness."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import Any, ClassVar, NamedTuple, cast, get_args
from weakref import WeakKeyDictionary

import numpy as np

from textgan_bench.core.plugins.base import Plugin, require_one_of
from textgan_bench.core.plugins.source import is_built_in, plugin_digest
from textgan_bench.core.score import Aspect, Better, Failure, MetricInfo, Need, Training, Unit
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.core.settings import Evaluation

type Parameters = dict[str, object]  # the settings behind a value, in the order that its signature shows them


class UndefinedError(Exception):
    """A metric has no value here. The message is the reason that tables show."""


class Measurement(NamedTuple):
    """A metric's value, with such details as its standard error (`spread`) or its number of `samples`."""

    value: float
    details: dict[str, float]

    @classmethod
    def mean_of(cls, values: np.ndarray) -> Measurement:
        """The mean of one value for each sample, with its standard error."""
        return cls(values.mean(), {"samples": len(values), "spread": values.std() / np.sqrt(len(values))})


def cached_on_owner[Function: Callable[..., Any]](function: Function) -> Function:
    """Cache a function's results for as long as its first argument lives."""
    results: WeakKeyDictionary[Any, dict[tuple, Any]] = WeakKeyDictionary()

    @wraps(function)
    def cached(owner: Any, *arguments: Any) -> Any:
        known = results.setdefault(owner, {})
        if arguments not in known:
            known[arguments] = function(owner, *arguments)
        return known[arguments]

    return cast(Function, cached)


@dataclass(frozen=True)
class Sampler:
    """A source of sentences: a trained model, an oracle, held-out text or another tool's file."""

    # (n, temperature) -> at most n sentences. The same arguments give the same sentences.
    sample: Callable[[int, float], Sentences]
    # (sentences, temperature) -> (n, max_length) log-probabilities, end token scored, zero after it
    log_prob: Callable[[Sentences, float], np.ndarray] | None = None
    # (n, temperature) -> the samples as words, with a dataset that has them all; None if `sample` gives that
    words: Callable[[int, float], tuple[Sentences, Dataset] | None] | None = None

    @classmethod
    def of(cls, sentences: Sentences) -> Sampler:
        """A sampler that gives the first of these sentences, at any temperature."""
        return cls(lambda n, _: sentences[:n])


@dataclass(frozen=True, eq=False)
class MetricInputs:
    """All that a metric may read. Samples are drawn once, so a model that has changed needs new inputs."""

    model: Sampler
    dataset: Dataset
    evaluation: Evaluation
    oracle: Sampler | None = None
    temperature: float = 1.0
    device: str = "cpu"  # for metrics that train or run a network
    training: Training | None = None  # of a model that was trained here
    swept: str = "temperature"  # the setting that `temperature` holds the value of

    @cached_property
    def in_words(self) -> MetricInputs | None:
        """The same inputs in words, if the model writes subwords or strings."""
        if read := self.model.words and self.model.words(self.evaluation.samples, self.temperature):
            return replace(self, model=Sampler.of(read[0]), dataset=read[1])
        return None

    @cached_on_owner
    def _draw(self, n: int) -> Sentences:
        return self.model.sample(n, self.temperature)

    def samples(self, n: int | None = None, *, at_least: int = 1) -> Sentences:
        """The model's samples: as many as the suite sets, or n of those same ones."""
        n = n or self.evaluation.samples
        samples = self._draw(max(n, self.evaluation.samples)).evenly(n)
        if len(samples) < at_least:
            raise UndefinedError(f"needs at least {at_least} samples" if len(samples) else "no samples")
        return samples

    def samples_with_words(self, n: int | None = None, *, at_least: int = 1) -> Sentences:
        """As `samples`, for a metric that is undefined if every one is empty."""
        samples = self.samples(n, at_least=at_least)
        if not len(samples.ids):
            raise UndefinedError("every sample is empty")
        return samples

    def log_prob(self, sentences: Sentences) -> np.ndarray:
        """The model's (n, max_length) log-probabilities, for a metric that needs the likelihood."""
        assert self.model.log_prob, "this metric's `needs` lacks 'likelihood'"
        return self.model.log_prob(sentences, self.temperature).astype(np.float64)

    def oracle_log_prob(self, sentences: Sentences) -> np.ndarray:
        """The oracle's (n, max_length) log-probabilities, for a metric that needs the oracle."""
        assert self.oracle and self.oracle.log_prob, "this metric's `needs` lacks 'oracle'"
        return self.oracle.log_prob(sentences, 1.0).astype(np.float64)

    def lacking(self, needs: tuple[Need, ...]) -> str | None:
        """Why a metric with these needs has no value here, or None if all are met."""
        checks: dict[Need, tuple[object, str]] = {
            "oracle": (self.oracle, "this task has no oracle"),
            "likelihood": (self.model.log_prob, "no likelihood"),
            "train": (len(self.dataset.train.ids), "no training text"),
            "test": (len(self.dataset.test.ids), "no test text"),
            "classes": (self.dataset.vocabulary.labels, "the corpus has no classes"),
            "run": (self.training, "it was not trained here"),
        }
        return next((reason for need, (met, reason) in checks.items() if need in needs and not met), None)


class Metric(Plugin):
    """One number that describes a model or its samples."""

    better: ClassVar[Better | None] = None
    measures: ClassVar[Aspect | None] = None
    needs: ClassVar[tuple[Need, ...]] = ("samples",)
    size_dependent: ClassVar[bool] = False  # whether it moves with the number of samples
    reads_tokens: ClassVar[bool] = False  # whether it sees a model's subwords, in place of their words
    unit: ClassVar[Unit | None] = None
    failure: ClassVar[Failure | None] = None  # for a sign of failure: how much of it is too much
    checkpoint: ClassVar[str | None] = None  # the weights to measure, whichever a table shows
    version: ClassVar[int] = 1  # raised with any change to a built-in metric's value

    @abstractmethod
    def measure(self, inputs: MetricInputs) -> float | Measurement:
        """The value. Raise `UndefinedError` where there is none."""

    def parameters(self, inputs: MetricInputs) -> Parameters:
        """The settings behind the value, for its signature. This must not call the model."""
        return {"n": inputs.evaluation.samples} if "samples" in self.needs else {}

    def signature(self, inputs: MetricInputs) -> str:
        """Such as `bleu4|refs:10000|n:10000|temp:1.0|tok:nltk|data:3fa9c1|v:1`. Equal ones are pooled."""
        parameters = self.parameters(inputs) | {"temp": temperature_text(inputs.temperature)}
        return sign(self.name, parameters, inputs.dataset, self.code_version())

    @classmethod
    def code_version(cls) -> str:
        """The version in signatures. A user's metric adds a hash of its source, so an edit scores again."""
        return str(cls.version) if is_built_in(cls) else f"{cls.version}.{plugin_digest(cls)[:8]}"

    @classmethod
    def info(cls) -> MetricInfo:
        declared = {key: getattr(cls, key) for key in MetricInfo.model_fields}
        return MetricInfo.model_validate(declared | {"title": cls.title or cls.__name__})

    @classmethod
    def check_declaration(cls) -> None:
        super().check_declaration()
        for attribute, choices in (("better", Better), ("measures", Aspect), ("unit", Unit)):
            require_one_of(cls, attribute, getattr(cls, attribute), (*get_args(choices), None))
        require_one_of(cls, "checkpoint", cls.checkpoint, ("final", "selected", "balanced", None))
        if not isinstance(cls.failure, Failure | None):
            raise TypeError(f"{cls.__name__}.failure must be a textgan_bench.Failure")
        if not isinstance(cls.needs, tuple):
            raise TypeError(f"{cls.__name__}.needs must be a tuple, such as ('samples',)")
        for need in cls.needs:
            require_one_of(cls, "needs", need, get_args(Need))


def sign(name: str, parameters: Parameters, dataset: Dataset, version: str) -> str:
    """A signature: the name, the parameters, and what was measured against."""
    tokenizer = {"tok": dataset.tokenizer} if dataset.tokenizer else {}
    parts = parameters | tokenizer | {"data": dataset.digest[:6], "v": version}
    return "|".join([name, *(f"{key}:{value}" for key, value in parts.items())])


def temperature_text(temperature: float) -> str:
    return str(round(float(temperature), 4))
