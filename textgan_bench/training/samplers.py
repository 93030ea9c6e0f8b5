"""Wrapping trained models and oracles as the `Sampler` that metrics read."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from textgan_bench.core.method import Method
from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.sentences import Dataset, Sentences
from textgan_bench.nn.device import running_on
from textgan_bench.planning.experiment import Experiment
from textgan_bench.text.samples import model_tokens, read_words
from textgan_bench.training.randomness import random_stream

CPU_SENTENCES = 1000  # handed to a model at a time
GPU_SENTENCES = 5000
SCORED_SENTENCES = 250  # handed to a discriminator at a time
ORACLE_SEED = -1  # a stream that no run and no split of the data shares


@contextmanager
def evaluating(networks: nn.Module, seed: int, device: torch.device) -> Iterator[None]:
    """Evaluation mode: float32, no gradients, no dropout, and a random stream apart from training's."""
    modes = {module: module.training for module in networks.modules()}
    networks.eval()
    try:
        with running_on(device), torch.no_grad(), random_stream(seed, "evaluation", device):
            yield
    finally:
        for module, mode in modes.items():
            module.training = mode


def method_sampler(
    method: Method, seed: int, device: torch.device, dataset: Dataset | None = None, frozen: bool = False
) -> Sampler:
    """`dataset` reads a method's strings. A `frozen` model no longer changes, so its samples are cached."""
    vocabulary = method.vocabulary
    at_once = GPU_SENTENCES if device.type == "cuda" else CPU_SENTENCES

    def draw(n: int, temperature: float) -> Sentences | list[str]:
        tokens, texts = np.full((n, vocabulary.max_length), vocabulary.pad), []
        with evaluating(method.networks(), seed, device):
            for done in range(0, n, at_once):
                batch = method.sample(min(at_once, n - done), temperature)
                if isinstance(batch, Tensor):
                    tokens[done : done + at_once, : batch.shape[1]] = batch.cpu().numpy()
                else:
                    texts += batch
        return texts or vocabulary.trimmed(tokens)

    drawn = cache(draw) if frozen else draw

    def sample(n: int, temperature: float) -> Sentences:
        if isinstance(samples := drawn(n, temperature), Sentences):
            return samples
        assert dataset
        return vocabulary.trimmed(vocabulary.padded(model_tokens(samples, dataset)))

    def words(n: int, temperature: float) -> tuple[Sentences, Dataset] | None:
        assert dataset
        if isinstance(samples := drawn(n, temperature), Sentences):
            return read_words(vocabulary.decode(samples), dataset) if vocabulary.subwords else None
        return read_words(samples, dataset) if dataset.tokenizer else None

    def log_prob(sentences: Sentences, temperature: float) -> np.ndarray:
        batches = torch.from_numpy(vocabulary.padded(sentences)).to(device).split(at_once)
        with evaluating(method.networks(), seed, device):
            return torch.cat([method.log_prob(batch, temperature) for batch in batches]).cpu().numpy()

    return Sampler(sample, log_prob if method.can("log_prob") else None, words if dataset else None)


def text_sampler(sentences: Sentences, dataset: Dataset) -> Sampler:
    """Real sentences, as if a model had written them."""
    if not dataset.vocabulary.subwords:
        return Sampler.of(sentences)
    return replace(
        Sampler.of(sentences), words=lambda n, _: read_words(dataset.decode(sentences[:n]), dataset)
    )


def sentence_scorer(
    network: nn.Module, score: Callable[[Tensor], Tensor], method: Method, device: torch.device
) -> Callable[[Sentences], np.ndarray]:
    """`score`, which uses `network` and perhaps the method's own networks, as a function of sentences."""

    def scores(sentences: Sentences) -> np.ndarray:
        batches = torch.from_numpy(method.vocabulary.padded(sentences)).to(device).split(SCORED_SENTENCES)
        with evaluating(nn.ModuleList([network, method.networks()]), 0, device):
            return torch.cat([score(batch) for batch in batches]).float().cpu().numpy()

    return scores


@lru_cache(maxsize=1)  # all runs of a command share the oracle's draws
def oracle_sampler(oracle: Method | None, device: torch.device) -> Sampler | None:
    return method_sampler(oracle.to(device), ORACLE_SEED, device, frozen=True) if oracle else None


def metric_inputs(model: Sampler, experiment: Experiment) -> MetricInputs:
    oracle = oracle_sampler(experiment.oracle, experiment.device)
    return MetricInputs(
        model, experiment.dataset, experiment.evaluation, oracle, device=str(experiment.device)
    )
