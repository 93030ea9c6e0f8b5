"""A working oracle to start from. Try it with:

textgan-bench check ./NAME.py
textgan-bench run ./NAME.py --budget smoke --method mle

A suite names it as `data: {source: ./NAME.py}`, beside any of its settings.
"""

import numpy as np

from textgan_bench import Field, OracleTask, Rate, Vocabulary


class MyTask(OracleTask):  # brings the three splits, the metrics and the frontier
    """A Markov chain with random transitions. Listings show this line."""

    name = "NAME"
    vocabulary = Vocabulary.of_numbers(size=50, length=12)

    class Settings(OracleTask.Settings):
        sharpness: Rate = Field(default=2.0, description="The standard deviation of the logits.")

    def transitions(self, temperature: float) -> np.ndarray:
        """log P(next | previous). A sentence begins as if token 0 came before it."""
        size = self.vocabulary.size
        logits = np.random.RandomState(7).normal(0, self.settings.sharpness, (size, size)) / temperature
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def sample(self, n: int, temperature: float, random: np.random.RandomState) -> np.ndarray:
        running = np.exp(self.transitions(temperature)).cumsum(axis=1)[:, :-1]
        tokens = np.zeros((n, self.vocabulary.max_length + 1), int)
        for time in range(self.vocabulary.max_length):
            tokens[:, time + 1] = (running[tokens[:, time]] <= random.rand(n, 1)).sum(axis=1)
        return tokens[:, 1:]

    def log_prob(self, tokens: np.ndarray, temperature: float) -> np.ndarray:
        previous = np.pad(tokens[:, :-1], ((0, 0), (1, 0)))
        return self.transitions(temperature)[previous, tokens]
