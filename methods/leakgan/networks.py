"""LeakGAN's generator: a manager that sets goals from another network's features, and a worker."""

from typing import Protocol

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.core.settings import GeneratorSettings, Size
from textgan_bench.nn.generator import Autoregressive, LanguageModel
from textgan_bench.nn.layers import initialise
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import LSTM, State

SCORED_AT_ONCE = 256  # sentences, since features and the worker's outputs are thousands wide


class HierarchySettings(GeneratorSettings):
    goal_size: Size = Field(default=16, description="Size of the goal as the worker receives it.")
    block: Size = Field(default=4, description="Tokens that share one goal.")

    budgets = {"quick": {"goal_size": 2}, "smoke": {"goal_size": 2, "block": 2}}


class Leak(Protocol):
    """The features f_t of a sentence's first t tokens. Not a module, so the generator cannot train it."""

    size: int

    def read(self, tokens: Tensor) -> Tensor:
        """(batch, time or more, size), from f_0 on."""

    def initial(self, n: int) -> State: ...

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        """f_time and the next state, as in `Decoder.advance`."""


class Manager(nn.Module):
    """Turns each f_t into a direction g_t. A block's goal is the sum of the previous block's directions."""

    def __init__(self, size: int, width: int, block: int) -> None:
        super().__init__()
        self.block = block
        self.lstm = LSTM(size, width)
        self.output = nn.Linear(width, size)
        self.first_goal = nn.Parameter(torch.empty(size))

    def direction(self, hidden: Tensor) -> Tensor:
        return normalize(self.output(hidden), dim=-1)

    def steering_length(self, length: int) -> int:
        """How many positions contribute to a goal: all before the last block."""
        return (length - 1) // self.block * self.block

    def forward(self, features: Tensor, length: int) -> Tensor:
        """(batch, blocks, size): the goals γ for `length` tokens."""
        first, steering_length = self.first_goal.repeat(len(features), 1, 1), self.steering_length(length)
        if not steering_length:
            return first
        directions = self.direction(self.lstm(features[:, :steering_length]))
        return torch.cat([first, directions.unflatten(1, (-1, self.block)).sum(2)], 1)

    def by_token(self, blocks: Tensor, length: int) -> Tensor:
        """(batch, blocks, size) -> (batch, length, size)."""
        return blocks[:, :, None].expand(-1, -1, self.block, -1).flatten(1, 2)[:, :length]


class HierarchicalGenerator(Autoregressive):
    """The logits are O_t·w, where the worker's matrix O_t is affine in its state h_t and w = unit(γW).

    That is linear in the outer product of (h_t, 1) and w, so one wide `Softmax` does it without forming O_t.
    """

    def __init__(self, vocabulary: Vocabulary, settings: HierarchySettings, leak: Leak) -> None:
        super().__init__()
        self.vocabulary, self.leak = vocabulary, leak
        self.manager = Manager(leak.size, settings.width, settings.block)
        self.worker = LanguageModel(vocabulary, settings.width)
        del self.worker.output
        self.projection = nn.Linear(leak.size, settings.goal_size, bias=False)
        self.output = Softmax((settings.width + 1) * settings.goal_size, vocabulary)
        self.output.bias.requires_grad_(False).zero_()  # O_t's bias is in the matrix
        initialise(self, settings.width)

    def worker_parameters(self) -> list[Tensor]:
        return [*self.worker.parameters(), *self.projection.parameters(), *self.output.parameters()]

    def hidden_given_goals(self, tokens: Tensor, goals: Tensor, dropout: float = 0.0) -> Tensor:
        """(batch, time, ...): what `output` predicts each token from, under these goals."""
        goal_vectors = self.manager.by_token(self.projection(goals), tokens.shape[1])
        return _outer(self.worker.hidden(tokens, dropout), goal_vectors)

    def hidden(self, tokens: Tensor, dropout: float = 0.0) -> Tensor:
        return self.hidden_given_goals(tokens, self.manager(self.leak.read(tokens), tokens.shape[1]), dropout)

    def log_prob(self, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        score = super().log_prob
        return torch.cat([score(part, temperature) for part in tokens.split(SCORED_AT_ONCE)])

    @torch.no_grad()
    def initial(self, n: int) -> State:
        """γW of this block, its running sum for the next, then the worker's, manager's and leak's states."""
        goal_vector = self.projection(self.manager.first_goal).repeat(n, 1)
        return (
            goal_vector,
            goal_vector,
            *self.worker.initial(n),
            *self.manager.lstm.initial(n),
            *self.leak.initial(n),
        )

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        (goal_vector, next_goal), worker, manager, leak = state[:2], state[2:4], state[4:6], state[6:]
        if time % self.manager.block == 0:
            goal_vector, next_goal = next_goal, torch.zeros_like(next_goal)
        if time < self.manager.steering_length(self.vocabulary.max_length):
            features, leak = self.leak.advance(previous, leak, time)
            manager = self.manager.lstm.step(features, manager)
            next_goal = next_goal + self.projection(self.manager.direction(manager[0]))
        hidden, worker = self.worker.advance(previous, worker, time)
        return _outer(hidden, goal_vector), (goal_vector, next_goal, *worker, *manager, *leak)


def _outer(hidden: Tensor, goal_vectors: Tensor) -> Tensor:
    return (
        normalize(goal_vectors, dim=-1)[..., None] * pad(hidden, (0, 1), value=1.0)[..., None, :]
    ).flatten(-2)
