"""Convolutions of several widths over a sentence, each with its maximum over time."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from textgan_bench.nn import kernels
from textgan_bench.nn.device import fixed_shapes, has_kernels
from textgan_bench.nn.products import linear

KERNEL_EMBEDDING = 128  # the most that the kernel holds at once

Filters = Sequence[tuple[int, int]]  # (width, how many)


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
        """For each width, its filters as (count, width * embedding)."""
        parts = self.weight.split([width * count for width, count in self.filters])
        return [part.view(count, -1) for part, (_, count) in zip(parts, self.filters, strict=True)]

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """`mask` (batch, time) covers each sentence from its start."""
        batch, time, embedding = inputs.shape
        lengths = mask.sum(1, dtype=torch.int32)
        if has_kernels(inputs) and embedding <= KERNEL_EMBEDDING:
            arguments = (inputs, self.weight, self.bias, lengths, self.filters, torch.is_grad_enabled())
            return kernels.convolution.PooledConvolution.apply(*arguments)
        padded = fixed_shapes(inputs) or not mask.all()
        if padded:
            inputs = inputs * mask[..., None]
        flat = inputs.reshape(batch, time * embedding)
        maxima = []
        for (width, _), matrix in zip(self.filters, self.matrices(), strict=True):
            span = min(width, time) * embedding
            windows = flat.unfold(1, span, embedding).contiguous()
            scores = linear(windows, matrix[:, :span].contiguous())  # (batch, windows, count)
            if padded:
                starts = torch.arange(scores.shape[1], device=inputs.device)
                outside = starts > (lengths[:, None] - width).clamp(min=0)
                scores = scores.add_(torch.where(outside, -torch.inf, 0.0)[..., None])
            # Only `max` keeps the places, which make the backward pass cheap and the forward one slow.
            maxima.append(scores.max(1).values if scores.requires_grad else scores.amax(1))
        return (torch.cat(maxima, 1) + self.bias).relu()
