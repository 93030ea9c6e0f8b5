"""Convolutions of several widths over a sentence, each with its maximum over time."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from textgan_bench.nn import kernels
from textgan_bench.nn.best_windows import WithSparseGradient, by_lookup, by_products
from textgan_bench.nn.device import fixed_shapes, has_kernels
from textgan_bench.nn.products import ROW_STEP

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
        _, time, embedding = inputs.shape
        if has_kernels(inputs) and embedding <= KERNEL_EMBEDDING:
            lengths = mask.sum(1, dtype=torch.int32)
            arguments = (inputs, self.weight, self.bias, lengths, self.filters, torch.is_grad_enabled())
            return kernels.convolution.PooledConvolution.apply(*arguments)
        padded = fixed_shapes(inputs) or not mask.all()
        if padded:
            inputs = inputs * mask[..., None]
        learning_on_cpu = torch.is_grad_enabled() and not fixed_shapes(inputs)

        def best(matrix: Tensor, outside: Tensor | None) -> Tensor:
            sparse = learning_on_cpu and matrix.shape[1] >= SPARSE_SPAN
            return (WithSparseGradient.apply if sparse else by_products)(inputs, matrix, outside)

        return self._pooled(best, time, mask.sum(1) if padded else None)

    @torch.no_grad()
    def of_tokens(self, embeddings: Tensor, tokens: Tensor, mask: Tensor) -> Tensor:
        """The same of `embeddings[tokens]`, with no gradient. On a CPU it is faster where words recur."""
        ids, places = torch.where(mask, tokens, -1).unique(return_inverse=True)
        ids = pad(ids, (0, -len(ids) % ROW_STEP))
        words = embeddings[ids] * (ids >= 0)[:, None]
        lengths = None if mask.all() else mask.sum(1)
        return self._pooled(partial(by_lookup, words, places.int()), tokens.shape[1], lengths)

    def _pooled(
        self, best: Callable[[Tensor, Tensor | None], Tensor], time: int, lengths: Tensor | None
    ) -> Tensor:
        maxima = []
        for (width, _), matrix in zip(self.filters, self.matrices(), strict=True):
            fitting, outside = min(width, time), None
            if lengths is not None:
                starts = torch.arange(time - fitting + 1, device=lengths.device)
                outside = starts > (lengths[:, None] - width).clamp(min=0)
            if fitting < width:
                matrix = matrix[:, : fitting * self.weight.shape[1]].contiguous()
            maxima.append(best(matrix, outside))
        return torch.cat(maxima, 1).add_(self.bias).relu_()
