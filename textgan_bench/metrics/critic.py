"""eWMD's critic: a small convolutional network on one-hot sentences, trained with a gradient penalty."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from textgan_bench.nn import Adam
from textgan_bench.nn.device import running_on, seeded
from textgan_bench.nn.fast.graph import GraphedStep

SEED = 0
WIDTH = 128
KERNEL = 4
STRIDES = (2, 1, 2)
BATCH = 32
PENALTY = 5.0
SCORING_BATCH = 512


class Critic(nn.Module):
    """The first layer is a linear map of one-hot rows. Being linear, it is applied as a look-up."""

    def __init__(self, symbols: int, length: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.empty(symbols, WIDTH).uniform_(-1, 1) / math.sqrt(symbols))
        self.convolutions = nn.ModuleList(nn.Linear(KERNEL * WIDTH, WIDTH) for _ in STRIDES)
        self.output = nn.Linear(math.ceil(length / math.prod(STRIDES)) * WIDTH, 1)

    def embed(self, tokens: Tensor) -> Tensor:
        return functional.embedding(tokens, self.table)

    def forward(self, states: Tensor) -> Tensor:
        """(batch, time, WIDTH) -> (batch,)"""
        for convolution, stride in zip(self.convolutions, STRIDES, strict=True):
            time = states.shape[1]
            padded = functional.pad(states, (0, 0, 1, KERNEL - 2))
            windows = torch.cat([padded[:, tap : tap + time : stride] for tap in range(KERNEL)], dim=2)
            states = functional.softplus(convolution(windows))
        return self.output(states.flatten(1)).squeeze(1)

    def loss(self, real: Tensor, generated: Tensor, mix: Tensor) -> Tensor:
        """The negative gap, plus the penalty at points that `mix`, (batch, time, 1), puts between the two."""
        states = self.embed(torch.cat([real, generated]))
        real_scores, generated_scores = self(states).chunk(2)
        real_states, generated_states = states.chunk(2)
        between = torch.lerp(generated_states, real_states, mix)
        (slopes,) = torch.autograd.grad(self(between).sum(), between, create_graph=True)
        # The gradient at a one-hot row is slope @ table.T; its square norm needs only table.T @ table.
        squares = (slopes @ (self.table.T @ self.table) * slopes).sum(dim=(1, 2))
        excess = squares.clamp(min=1).sqrt() - 1
        return generated_scores.mean() - real_scores.mean() + PENALTY * excess.square().mean()


@torch.inference_mode(False)
@torch.enable_grad()
def critic_gap(
    real: np.ndarray, generated: np.ndarray, symbols: int, steps: int, device: str
) -> tuple[float, float]:
    """Train on half of each side. On the other halves: E f(real) - E f(generated), and its standard error."""
    (real_seen, real_unseen), (generated_seen, generated_unseen) = (
        torch.from_numpy(np.random.default_rng(SEED).permutation(side)).to(device).chunk(2)
        for side in (real, generated)
    )
    length = real.shape[1]

    def batch(side: Tensor) -> Tensor:
        return side[torch.randint(len(side), (BATCH,), device=device)]

    def step() -> None:
        mix = torch.rand(BATCH, length, 1, device=device)
        optimiser.minimise(critic.loss(batch(real_seen), batch(generated_seen), mix))

    with running_on(real_seen.device), seeded(SEED, real_seen.device):
        critic = Critic(symbols, length).to(device)
        optimiser = Adam(critic, 1e-4, betas=(0.5, 0.9))
        graphed = GraphedStep(step, real_seen.device)
        try:
            for _ in range(steps):
                graphed()
        finally:
            graphed.release()
    with running_on(real_seen.device), torch.no_grad():
        scores = [
            torch.cat([critic(critic.embed(part)) for part in side.split(SCORING_BATCH)]).cpu().double()
            for side in (real_unseen, generated_unseen)
        ]
    return float(scores[0].mean() - scores[1].mean()), math.sqrt(sum(s.var() / len(s) for s in scores))
