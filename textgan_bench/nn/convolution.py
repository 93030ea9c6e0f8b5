"""Convolutions of several widths over a sentence, each with its maximum over time."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from textgan_bench.nn import kernels
from textgan_bench.nn.device import fixed_shapes, has_kernels
from textgan_bench.nn.products import linear

KERNEL_EMBEDDING = 128  # the most that the kernel holds at once
SPARSE_SPAN = 128  # numbers in a window; below this, dense products cost less than sorting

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
            outside = None
            if padded:
                starts = torch.arange(windows.shape[1], device=inputs.device)
                outside = starts > (lengths[:, None] - width).clamp(min=0)
            sparse = torch.is_grad_enabled() and not fixed_shapes(inputs) and span >= SPARSE_SPAN
            best = _SparseBestWindows.apply if sparse else _best_windows
            maxima.append(best(windows, matrix[:, :span].contiguous(), outside))
        return (torch.cat(maxima, 1) + self.bias).relu()


def _scores(windows: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
    """(batch, windows, filters), with -inf for the windows `outside` a sentence."""
    scores = linear(windows, matrix)
    return scores if outside is None else scores.add_(torch.where(outside, -torch.inf, 0.0)[..., None])


def _best_windows(windows: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
    scores = _scores(windows, matrix, outside)
    # Only `max` keeps the places, which make the backward pass cheap and the forward one slow.
    return scores.max(1).values if scores.requires_grad else scores.amax(1)


class _SparseBestWindows(torch.autograd.Function):
    """The same, with a backward pass that touches only the one window that each filter chose."""

    @staticmethod
    def forward(ctx: Any, windows: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
        maxima, places = _scores(windows, matrix, outside).max(1)
        ctx.save_for_backward(windows, matrix, places)
        return maxima

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        windows, matrix, places = ctx.saved_tensors
        batch, count, _ = windows.shape
        first = count * torch.arange(batch)[:, None]
        d_matrix = embedding_bag(
            (first + places).T, windows.flatten(0, 1), mode="sum", per_sample_weights=upstream.T
        )
        # Each window sums the filters that chose it, so they are put in the order of their windows.
        places, filters = places.sort(dim=1, stable=True)
        offsets = torch.searchsorted((first + places).flatten(), torch.arange(batch * count))
        weights = upstream.gather(1, filters).flatten()
        d_windows = embedding_bag(filters.flatten(), matrix, offsets, mode="sum", per_sample_weights=weights)
        return d_windows.view_as(windows), d_matrix, None
