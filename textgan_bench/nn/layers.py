"""Initialisation, linear maps, dropout and embeddings."""

import torch
from torch import Tensor, nn

from textgan_bench.nn.fast import examples
from textgan_bench.nn.fast.operation import operation


def initialise(network: nn.Module, width: int) -> None:
    """Every weight N(0, 0.1²), as published. Past width 100 that would saturate the gates, so it shrinks."""
    for weights in network.parameters():
        if weights.requires_grad:
            nn.init.normal_(weights, std=min(0.1, width**-0.5))


@operation(examples.linear, cpu="onednn:linear")
def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None, /) -> Tensor:
    return nn.functional.linear(inputs, weight, bias)


def dropped(values: Tensor, share: float, *, same_over_time: bool = False) -> Tensor:
    """Dropout of this `share` of the values. It is an argument, so networks need no train and eval modes.

    `same_over_time` draws one mask for each sentence of a (batch, time, width) tensor: variational dropout.
    """
    if not share:
        return values
    if same_over_time:
        return values * dropped(torch.ones_like(values[:, :1]), share)
    if values.is_cuda or share == 1:
        return torch.dropout(values, share, train=True)
    # torch.dropout would use other random numbers, and so change every stored result of a CPU.
    return values * torch.rand_like(values).ge_(share).div_(1 - share)


class Embedding(nn.Embedding):
    """An embedding by `index_select`, whose backward pass on a GPU does not sort the tokens."""

    def forward(self, tokens: Tensor) -> Tensor:
        return self.weight.index_select(0, tokens.flatten()).view(*tokens.shape, self.embedding_dim)
