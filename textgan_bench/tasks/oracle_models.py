"""Oracles as methods, so that they are sampled and scored exactly as a trained model is."""

import numpy as np
import torch
from torch import Tensor

from textgan_bench.core.method import Corpus, Method, Run
from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn import LanguageModel
from textgan_bench.tasks.oracle import OracleTask


class _Oracle(Method):
    def fit(self, data: Corpus, run: Run) -> None:
        """An oracle learns nothing."""


class NumPyOracle(_Oracle):
    """A task's own `sample` and `log_prob`."""

    def __init__(self, task: OracleTask) -> None:
        super().__init__(None, task.vocabulary)
        self.task = task

    def sample(self, n: int, temperature: float = 1.0) -> Tensor:
        random = np.random.RandomState(np.random.randint(2**31))
        return torch.tensor(self.task.sample(n, temperature, random))

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        return torch.tensor(self.task.log_prob(tokens.cpu().numpy(), temperature))


class LSTMOracle(_Oracle):
    """A `LanguageModel` with fixed weights, which runs on any device."""

    def __init__(self, vocabulary: Vocabulary, weights: dict[str, np.ndarray]) -> None:
        super().__init__(None, vocabulary)
        with torch.random.fork_rng(devices=[]):
            self.generator = LanguageModel(vocabulary, weights["embedding.weight"].shape[1])
        self.generator.load_state_dict({name: torch.from_numpy(values) for name, values in weights.items()})
        self.generator.requires_grad_(False)

    def sample(self, n: int, temperature: float = 1.0) -> Tensor:
        return self.generator.sample(n, temperature)

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        return self.generator.log_prob(tokens, temperature)
