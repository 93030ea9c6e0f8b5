"""Initialisation, dropout and embeddings."""

import torch
from torch import Tensor, nn


def initialise(network: nn.Module, width: int) -> None:
    """Every weight N(0, 0.1²), as published. Past width 100 that would saturate the gates, so it shrinks."""
    for weights in network.parameters():
        if weights.requires_grad:
            nn.init.normal_(weights, std=min(0.1, width**-0.5))


def dropped(values: Tensor, share: float, *, same_over_time: bool = False) -> Tensor:
    """Dropout that the caller asks for, so that no network has a training mode to forget.

    `same_over_time` draws one mask for each sentence of a (batch, time, width) tensor: variational dropout.
    """
    if not share:
        return values
    if same_over_time:
        return values * dropped(torch.ones_like(values[:, :1]), share)
    if values.is_cuda or share == 1:
        return torch.dropout(values, share, train=True)
    return values * torch.rand_like(values).ge_(share).div_(1 - share)  # twice as fast on a CPU


class Embedding(nn.Embedding):
    """With a backward pass that adds rows where they belong, and sorts nothing."""

    def forward(self, tokens: Tensor) -> Tensor:
        return self.weight.index_select(0, tokens.flatten()).view(*tokens.shape, self.embedding_dim)
