"""A task's contract, one function for each clause."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch

from textgan_bench.contract.outcomes import Outcome, require, try_clauses
from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.settings import Evaluation
from textgan_bench.core.suite import load_suite
from textgan_bench.core.task import Task, find_metrics
from textgan_bench.evaluation.scores import compute
from textgan_bench.training.randomness import random_stream
from textgan_bench.training.samplers import oracle_sampler

CPU = torch.device("cpu")
SAMPLES = 2000
SCORED_ROWS = 20_000  # to list the next token's distribution after some prefixes


def splits(task: Task) -> None:
    """Each split holds sentences of known tokens."""
    dataset, vocabulary = task.dataset, task.dataset.vocabulary
    for name in ("train", "validation", "test"):
        split = getattr(dataset, name)
        require(len(split.ids), f"The {name} split is empty.")
        require(
            split.ids.min() >= 0 and split.ids.max() < len(dataset.lexicon),
            f"The {name} split has ids from {split.ids.min()} to {split.ids.max()}; there are "
            f"{len(dataset.lexicon)} tokens.",
        )
        require(
            vocabulary.has_end or (split.lengths == vocabulary.max_length).all(),
            f"With no end token, every sentence must have {vocabulary.max_length} tokens.",
        )


def seeding(task: Task) -> None:
    """The data is the same every time."""
    with random_stream(1, "check", CPU):
        again = type(task)(task.suite).dataset
    require(again.digest == task.dataset.digest, "Two loads gave different data. Draw only from `random`.")


def oracle(task: Task) -> str | None:
    """log_prob is the distribution that sample draws from."""
    if not (model := task.oracle()):
        return "it has no oracle"
    vocabulary, sampler = model.vocabulary, oracle_sampler(model, CPU)
    assert sampler and sampler.log_prob
    for temperature in (1.0, 0.5):
        samples = sampler.sample(SAMPLES, temperature)
        tokens, scores = vocabulary.padded(samples), sampler.log_prob(samples, temperature)
        require(
            scores.shape == tokens.shape, f"log_prob gave the shape {scores.shape} for {tokens.shape} ids."
        )
        require((scores[tokens == vocabulary.pad] == 0).all(), "log_prob must be zero after the end token.")
        require(np.isfinite(scores).all(), "sample wrote a sentence to which log_prob gives no probability.")

        # After one prefix of each sample, the drawn token's surprise should average the entropy.
        # The prefix's length must not depend on the sample's, which would favour its end token.
        rows = np.arange(min(SAMPLES, max(4, SCORED_ROWS // vocabulary.size)))
        times = rows % round(vocabulary.scored_tokens(samples) / SAMPLES)
        unfinished = tokens[rows, times] != vocabulary.pad
        rows, times = rows[unfinished], times[unfinished]
        choices = tokens[rows].repeat(vocabulary.size, axis=0)
        places = np.arange(len(choices)), times.repeat(vocabulary.size)
        choices[places] = np.tile(np.arange(vocabulary.size), len(rows))
        log_p = sampler.log_prob(vocabulary.trimmed(choices), temperature)[places].reshape(len(rows), -1)
        probabilities, surprises = np.exp(log_p), np.where(np.isfinite(log_p), -log_p, 0)
        require(
            np.allclose(probabilities.sum(1), 1, atol=1e-3),
            f"At temperature {temperature}, the next token's probabilities do not sum to 1.",
        )
        entropy = (probabilities * surprises).sum(1)
        spread = np.sqrt((probabilities * (surprises - entropy[:, None]) ** 2).sum())
        require(
            abs((-scores[rows, times] - entropy).sum()) <= 5 * spread + 1e-3 * len(rows),
            f"At temperature {temperature}, the samples do not have the frequencies that log_prob gives.",
        )
    return None


def reading(task: Task) -> str | None:
    """Printed samples are read back as they were."""
    if type(task).read_samples is Task.read_samples:
        return "it has no read_samples"
    written = task.dataset.test[:50]
    read, _ = task.read_samples(task.dataset.decode(written), task.dataset)
    require(list(read) == list(written), "read_samples gave other ids for the test split's own text.")
    return None


def metrics(task: Task) -> None:
    """Its metrics exist, and both axes of its frontier can be measured."""
    find_metrics([*task.metrics, *task.failure_metrics, *task.sample_metrics])
    axes = find_metrics(task.frontier)
    require(len(axes) == 2 and all(axis.better for axis in axes), "Each axis must say which way is `better`.")
    model = oracle_sampler(task.oracle(), CPU)
    evaluation = Evaluation(samples=100, likelihood_sentences=100)
    inputs = MetricInputs(model or Sampler.of(task.dataset.validation), task.dataset, evaluation, model)
    for name, score in compute(
        [one for one in axes if model or "likelihood" not in one.needs], inputs
    ).items():
        require(score.value is not None, f"The first row has no {name}: {score.reason}.")


def outcomes(kind: type[Task]) -> Iterator[Outcome]:
    """The clauses are tried with the task's default settings."""
    if required := [key for key, field in kind.Settings.model_fields.items() if field.is_required()]:
        yield Outcome("splits", "", "skipped", f"it needs a suite that gives {', '.join(required)}")
        return
    cases = {"its default settings": kind(replace(load_suite("common"), name=kind.name))}
    yield from try_clauses(kind, (splits, seeding, oracle, reading, metrics), cases, essential=[splits])
