"""Trained models, oracles and held-out text as the metrics see them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from textgan_bench.core.method import Method
from textgan_bench.core.metric import MetricInputs, Sampler
from textgan_bench.core.sentences import Sentences
from textgan_bench.nn.device import running_on
from textgan_bench.planning.experiment import Experiment
from textgan_bench.training.randomness import random_stream

CPU_SENTENCES = 1000  # handed to a model at a time
GPU_SENTENCES = 5000
SCORED_SENTENCES = 250  # handed to a discriminator at a time
ORACLE_SEED = -1  # a stream that no run and no split of the data shares


@contextmanager
def evaluating(networks: nn.Module, seed: int, device: torch.device) -> Iterator[None]:
    """Float32, no gradients, no dropout, and a random stream that training never notices."""
    modes = {module: module.training for module in networks.modules()}
    networks.eval()
    try:
        with running_on(device), torch.no_grad(), random_stream(seed, "evaluation", device):
            yield
    finally:
        for module, mode in modes.items():
            module.training = mode


def method_sampler(method: Method, seed: int, device: torch.device, frozen: bool = False) -> Sampler:
    """`frozen` says that the model has stopped changing, so that its samples can be cached."""
    vocabulary = method.vocabulary
    at_once = GPU_SENTENCES if device.type == "cuda" else CPU_SENTENCES

    def sample(n: int, temperature: float) -> Sentences:
        tokens = np.full((n, vocabulary.max_length), vocabulary.pad)
        with evaluating(method.networks(), seed, device):
            for done in range(0, n, at_once):
                batch = method.sample(min(at_once, n - done), temperature).cpu().numpy()
                tokens[done : done + at_once, : batch.shape[1]] = batch
        return vocabulary.trimmed(tokens)

    def log_prob(sentences: Sentences, temperature: float) -> np.ndarray:
        batches = torch.from_numpy(vocabulary.padded(sentences)).to(device).split(at_once)
        with evaluating(method.networks(), seed, device):
            return torch.cat([method.log_prob(batch, temperature) for batch in batches]).cpu().numpy()

    return Sampler(cache(sample) if frozen else sample, log_prob if method.can("log_prob") else None)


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
