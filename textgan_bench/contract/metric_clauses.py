"""A metric's contract, one function for each clause."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from textgan_bench.contract.outcomes import Outcome, require, try_clauses
from textgan_bench.core.metric import Metric, MetricInputs, Sampler
from textgan_bench.core.score import Curve, Score, Training
from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary
from textgan_bench.core.settings import Evaluation
from textgan_bench.evaluation.scores import compute
from textgan_bench.training.randomness import random_stream

VOCABULARY = Vocabulary.of_words([f"w{number}" for number in range(60)], max_length=12, labels=("a", "b"))
EVALUATION = Evaluation(samples=200, jsd_samples=200, wmd_samples=50, critic_steps=30)


def _chain(followers: int, seed: int = 0, stray: float = -7.0) -> Sampler:
    """A model in which any of the next few words follows each. Real text has 20 words and 3 followers.

    `stray` is its log-probability of any other word.
    """
    words = max(20, followers)

    def sample(n: int, temperature: float) -> Sentences:
        random = np.random.default_rng(seed)
        if followers == 1:
            return Sentences.from_lists([list(range(2, 8))] * n)
        walks = (
            random.integers(words) + random.integers(1, followers + 1, random.integers(5, 10)).cumsum()
            for _ in range(n)
        )
        return Sentences.from_lists([(2 + walk % words).tolist() for walk in walks])

    def log_prob(sentences: Sentences, temperature: float) -> np.ndarray:
        tokens = VOCABULARY.padded(sentences)
        allowed = (np.diff(tokens, prepend=tokens[:, :1] - 1) - 1) % words < followers
        scores = np.where(allowed | (tokens == VOCABULARY.end), -np.log(followers), stray)
        return np.where(tokens == VOCABULARY.pad, 0, scores)

    return Sampler(sample, log_prob)


def _score(metric: Metric, model: Sampler, only_needs: bool = False, oracle: Sampler | None = None) -> Score:
    dataset = Dataset.of(VOCABULARY, *(_chain(3, seed).sample(200, 1.0) for seed in (1, 2, 3)))
    dataset = replace(dataset, train_labels=np.arange(200) % 2)
    curve = Curve(phase="adversarial", steps=[0], seconds=[2.0], values={"discriminator_auc": [0.7]})
    training = Training(curves=[curve], parameters=10, seconds_per_epoch=1.0, train_seconds=2.0)
    inputs = MetricInputs(model, dataset, EVALUATION, oracle or _chain(3, seed=4), training=training)
    if only_needs:
        absent: dict[str, Any] = {
            split: dataset.train[:0] for split in ("train", "test") if split not in metric.needs
        }
        inputs = replace(
            inputs,
            model=model if "likelihood" in metric.needs else Sampler(model.sample),
            dataset=replace(dataset, **absent),
            oracle=inputs.oracle if "oracle" in metric.needs else None,
            training=training if "run" in metric.needs else None,
        )
    return compute([metric], inputs)[metric.name]


def value(metric: Metric) -> str | None:
    """It gives a finite number for ordinary samples."""
    if "frontier" in metric.needs:
        return "the table works it out"
    score = _score(metric, _chain(3))
    require(score.value is not None, f"It has no value: {score.reason}.")
    return None


def needs(metric: Metric) -> None:
    """It reads only what its `needs` name."""
    given, everything = _score(metric, _chain(3), only_needs=True), _score(metric, _chain(3))
    require(
        given == everything, f"Given only {metric.needs}, its value changes. Add what it reads to `needs`."
    )


def seeding(metric: Metric) -> None:
    """The same samples always give the same value."""
    scores = []
    for seed in (0, 1):
        with random_stream(seed, "check", torch.device("cpu")):
            scores.append(_score(metric, _chain(3)))
    require(scores[0] == scores[1], "Two calls gave different values. Seed a generator of your own.")


def odd_samples(metric: Metric) -> None:
    """Empty, single and equal samples raise nothing but UndefinedError."""
    cases: list[list[list[int]]] = [[[]] * 5, [[2]], [[2, 3]] * 5, [[], [1], [2] * VOCABULARY.max_length]]
    for samples in cases:
        _score(metric, replace(_chain(3), sample=Sampler.of(Sentences.from_lists(samples)).sample))


def direction(metric: Metric) -> str | None:
    """Real text scores better than text that lacks what it `measures`."""
    lacking = {"quality": {"random words": 60}, "coverage": {"one sentence, repeated": 1}}
    worse = (
        lacking["quality"] | lacking["coverage"]
        if metric.measures == "both"
        else lacking.get(str(metric.measures))
    )
    if not worse or not metric.better or "frontier" in metric.needs:
        return "it ranks neither quality nor coverage by itself"
    for name, followers in worse.items():
        # A metric may tell them apart only by an oracle that rules some sentences out.
        for oracle in (None, _chain(3, seed=4, stray=-np.inf)):
            real, other = (_score(metric, _chain(count), oracle=oracle).value for count in (3, followers))
            if real != other or "oracle" not in metric.needs:
                break
        require(
            real is None or other is None or metric.info().direction * (real - other) > 0,
            f"It gives {real} for real text and {other} for {name}, but says that {metric.better} is better.",
        )
    return None


def outcomes(kind: type[Metric]) -> Iterator[Outcome]:
    clauses = (value, seeding, needs, odd_samples, direction)
    yield from try_clauses(kind, clauses, {"a toy corpus": kind()}, essential=[value])
