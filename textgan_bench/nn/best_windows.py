"""The best window of each filter of one width, in plain torch. All three ways give (batch, filters).

`matrix` is (filters, width * embedding), and `outside` marks the (batch, windows) that pass a sentence's end.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, max_pool2d_with_indices

from textgan_bench.nn.products import linear

LOOKUP_TABLE = 7_000_000  # numbers; the system would page a larger table in afresh each time
LOOKUP_SCORES = 500_000  # at a time, so that they are still in the cache for their maximum


def _windows(inputs: Tensor, span: int) -> Tensor:
    """(batch, time, embedding) -> (batch, windows, span)."""
    return inputs.flatten(1).unfold(1, span, inputs.shape[2]).contiguous()


def _masked(scores: Tensor, outside: Tensor | None) -> Tensor:
    return scores if outside is None else scores.add_(torch.where(outside, -torch.inf, 0.0)[..., None])


def by_products(inputs: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
    """The plain formula, which has fixed shapes."""
    scores = _masked(linear(_windows(inputs, matrix.shape[1]), matrix), outside)
    # Only `max` keeps the places, which make the backward pass cheap and the forward one slow.
    return scores.max(1).values if scores.requires_grad else scores.amax(1)


class WithSparseGradient(torch.autograd.Function):
    """For training on a CPU: the backward pass touches only the one window that each filter chose."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
        windows = _windows(inputs, matrix.shape[1])
        scores = _masked(linear(windows, matrix), outside)
        # Unlike `max`, pooling finds the places with vector instructions.
        image = scores[:, None].permute(0, 3, 1, 2)
        maxima, places = max_pool2d_with_indices(image, (1, scores.shape[1]))
        ctx.save_for_backward(windows, matrix, places.flatten(1))
        ctx.shape = inputs.shape
        return maxima.flatten(1)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        windows, matrix, places = ctx.saved_tensors
        batch, count, _ = windows.shape
        chosen = places + count * torch.arange(batch)[:, None]
        d_matrix = embedding_bag(chosen.T, windows.flatten(0, 1), mode="sum", per_sample_weights=upstream.T)
        # Each window sums the filters that chose it, so they are put in the order of their windows.
        # NumPy sorts short integers by radix, several times as fast as torch.
        filters = torch.from_numpy(places.short().numpy().argsort(1, kind="stable"))
        sizes = chosen.flatten().bincount(minlength=batch * count)
        weights = upstream.gather(1, filters).flatten()
        d_windows = embedding_bag(
            filters.flatten(), matrix, sizes.cumsum(0) - sizes, mode="sum", per_sample_weights=weights
        )
        return _folded(d_windows.view(batch, count, -1, ctx.shape[2])), d_matrix, None


def _folded(windows: Tensor) -> Tensor:
    """(batch, windows, width, embedding) -> (batch, time, embedding): the sum wherever windows overlap."""
    if windows.shape[2] > windows.shape[1]:  # the sum is the same, in fewer steps
        windows = windows.transpose(1, 2)
    batch, count, width, embedding = windows.shape
    total = windows.new_zeros(batch, count + width - 1, embedding)
    for offset, column in enumerate(windows.unbind(2)):
        total.narrow(1, offset, count).add_(column)
    return total


def by_lookup(words: Tensor, tokens: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
    """For scoring many sentences on a CPU, given as rows of the embeddings `words`.

    Each word is multiplied once with each position of each filter. A window then costs `width` additions.
    """
    most = max(16, LOOKUP_TABLE * words.shape[1] // (len(words) * matrix.shape[1]) // 16 * 16)
    if len(matrix) > most:
        return torch.cat([by_lookup(words, tokens, part, outside) for part in matrix.split(most)], 1)
    filters, embedding = len(matrix), words.shape[1]
    columns = matrix.view(filters, -1, embedding).transpose(0, 1)
    width = len(columns)
    table = linear(words, columns.reshape(-1, embedding)).view(-1, filters)
    rows = (tokens * width).unfold(1, width, 1)  # (batch, windows, width)
    offsets = torch.arange(width, dtype=tokens.dtype)
    at_once = max(1, LOOKUP_SCORES // (rows.shape[1] * filters))
    maxima = words.new_empty(len(tokens), filters)
    for start in range(0, len(tokens), at_once):
        part = slice(start, start + at_once)
        scores = embedding_bag((rows[part] + offsets).flatten(0, 1), table, mode="sum")
        scores = _masked(scores.view(-1, rows.shape[1], filters), None if outside is None else outside[part])
        torch.amax(scores, 1, out=maxima[part])
    return maxima
