"""Models and held-out text, as the metrics see them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from textgan_bench.core.method import Method
from textgan_bench.core.sentences import Dataset, Sentences, Vocabulary
from textgan_bench.metrics.evidence import Writer
from textgan_bench.tasks.oracle import oracle_model
from textgan_bench.training.randomness import random_stream

CPU_SENTENCES = 1000  # handed to a model at a time
GPU_SENTENCES = 5000


@contextmanager
def evaluating(networks: nn.Module, seed: int, device: torch.device) -> Iterator[None]:
    """No gradients, no dropout, and a random stream that training never notices."""
    modes = {module: module.training for module in networks.modules()}
    networks.eval()
    try:
        with torch.no_grad(), random_stream(seed, "evaluation", device):
            yield
    finally:
        for module, mode in modes.items():
            module.training = mode


def _writer(
    networks: Callable[[], nn.Module],
    vocabulary: Vocabulary,
    sample: Callable[[int, float], Tensor],
    log_prob: Callable[[Tensor, float], Tensor] | None,
    seed: int,
    device: torch.device,
) -> Writer:
    at_once = GPU_SENTENCES if device.type == "cuda" else CPU_SENTENCES

    def sampled(n: int, temperature: float) -> Sentences:
        tokens = np.full((n, vocabulary.max_length), vocabulary.pad)
        with evaluating(networks(), seed, device):
            for done in range(0, n, at_once):
                batch = sample(min(at_once, n - done), temperature).cpu().numpy()
                tokens[done : done + at_once, : batch.shape[1]] = batch
        return vocabulary.trimmed(tokens)

    def scored(sentences: Sentences, temperature: float) -> np.ndarray:
        assert log_prob is not None
        tokens = torch.from_numpy(vocabulary.padded(sentences)).to(device)
        with evaluating(networks(), seed, device):
            return torch.cat([log_prob(batch, temperature) for batch in tokens.split(at_once)]).cpu().numpy()

    return Writer(sampled, scored if log_prob else None)


def method_writer(method: Method, seed: int, device: torch.device, remember: bool = False) -> Writer:
    """`remember` keeps the samples, for a model that has stopped changing."""
    log_prob = method.log_prob if method.can("log_prob") else None
    writer = _writer(method.networks, method.vocabulary, method.sample, log_prob, seed, device)
    return Writer(cache(writer.sample), writer.log_prob) if remember else writer


@cache
def oracle_writer(device: str) -> Writer:
    """Its samples come from a stream that no run and no split of the data shares."""
    model = oracle_model().to(device)
    writer = _writer(lambda: model, model.vocabulary, model.sample, model.log_prob, -1, torch.device(device))
    return Writer(cache(writer.sample), writer.log_prob)


def held_out_writer(dataset: Dataset) -> Writer:
    """Validation sentences, as if a method had written them."""
    shuffled = dataset.validation[np.random.default_rng(0).permutation(len(dataset.validation))]
    return Writer(lambda n, temperature: shuffled[:n])
