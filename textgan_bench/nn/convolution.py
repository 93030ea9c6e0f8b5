"""Convolutions of several widths over a sentence, each with its maximum over time."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from textgan_bench.nn.fast import examples
from textgan_bench.nn.fast.operation import operation

Filters = Sequence[tuple[int, int]]  # (width, how many)


def filter_matrices(weight: Tensor, filters: Filters) -> list[Tensor]:
    """For each width, its filters as (count, width * embedding)."""
    parts = weight.split([width * count for width, count in filters])
    return [part.view(count, -1) for part, (_, count) in zip(parts, filters, strict=True)]


@operation(examples.pooled_convolutions, cpu="convolution:pooled", triton="kernels.convolution:pooled")
def pooled_convolutions(
    inputs: Tensor, mask: Tensor, weight: Tensor, bias: Tensor, filters: Filters, /
) -> Tensor:
    inputs, lengths, maxima = inputs * mask[..., None], mask.sum(1, keepdim=True), []
    for (width, _), matrix in zip(filters, filter_matrices(weight, filters), strict=True):
        filled = pad(inputs, (0, 0, 0, max(0, width - inputs.shape[1])))
        scores = filled.unfold(1, width, 1).mT.flatten(2) @ matrix.T  # (batch, windows, count)
        outside = torch.arange(scores.shape[1], device=mask.device) > (lengths - width).clamp(min=0)
        maxima.append(scores.masked_fill(outside[..., None], -torch.inf).max(1).values)
    return (torch.cat(maxima, 1) + bias).relu()


@operation(examples.pooled_token_convolutions, cpu="convolution:pooled_by_lookup")
def pooled_token_convolutions(
    embeddings: Tensor, tokens: Tensor, mask: Tensor, weight: Tensor, bias: Tensor, filters: Filters, /
) -> Tensor:
    parts = zip(tokens.split(256), mask.split(256), strict=True)  # to bound the windows' memory
    return torch.cat(
        [pooled_convolutions.plain(embeddings[ids], real, weight, bias, filters) for ids, real in parts]
    )


class PooledConvolutions(nn.Module):
    """(batch, time, embedding) -> (batch, filters): ReLU of each filter's best window.

    Windows lie inside the sentence. One that is shorter than a filter gets a single window, filled up with
    zeros, so padding changes nothing.
    """

    def __init__(self, embedding: int, filters: Filters) -> None:
        super().__init__()
        self.filters = tuple(filters)
        self.size = sum(count for _, count in self.filters)
        # One row for each position of each filter, filter by filter.
        self.weight = nn.Parameter(
            torch.empty(sum(width * count for width, count in self.filters), embedding)
        )
        self.bias = nn.Parameter(torch.full((self.size,), 0.1))
        nn.init.trunc_normal_(self.weight, std=0.1, a=-0.2, b=0.2)

    def matrices(self) -> list[Tensor]:
        return filter_matrices(self.weight, self.filters)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """`mask` (batch, time) covers each sentence from its start."""
        return pooled_convolutions(inputs, mask, self.weight, self.bias, self.filters)

    @torch.no_grad()
    def of_tokens(self, embeddings: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        """The features of `embeddings[tokens]`, with no gradient. On a CPU it is faster where words recur."""
        return pooled_token_convolutions(embeddings, tokens, mask, self.weight, self.bias, self.filters)
