"""Pooled convolutions on a CPU, one width at a time: with a sparse backward pass, or by table look-up.

`matrix` is (filters, width * embedding), and `outside` marks the (batch, windows) that pass a sentence's end.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import embedding_bag, max_pool2d_with_indices, pad

from textgan_bench.nn.convolution import Filters, filter_matrices
from textgan_bench.nn.fast import onednn

SPARSE_SPAN = 128  # numbers in a window; below this, dense products cost less than sorting
LOOKUP_TABLE = 7_000_000  # numbers; the system would page a larger table in afresh each time
LOOKUP_SCORES = 500_000  # at a time, so that they are still in the cache for their maximum


def pooled(inputs: Tensor, mask: Tensor, weight: Tensor, bias: Tensor, filters: Filters) -> Tensor:
    if not mask.all():
        inputs = inputs * mask[..., None]

    def maxima(matrix: Tensor, outside: Tensor | None) -> Tensor:
        sparse = torch.is_grad_enabled() and matrix.shape[1] >= SPARSE_SPAN
        return (_SparseMaxima.apply if sparse else _dense_maxima)(inputs, matrix, outside)

    return _each_width(maxima, mask, weight, bias, filters)


def pooled_by_lookup(
    embeddings: Tensor, tokens: Tensor, mask: Tensor, weight: Tensor, bias: Tensor, filters: Filters
) -> Tensor:
    if torch.is_grad_enabled():
        return NotImplemented
    ids, places = torch.where(mask, tokens, -1).unique(return_inverse=True)
    ids = pad(ids, (0, -len(ids) % onednn.ROW_STEP))
    words = embeddings[ids] * (ids >= 0)[:, None]
    return _each_width(partial(_lookup_maxima, words, places.int()), mask, weight, bias, filters)


def _each_width(
    maxima: Callable[[Tensor, Tensor | None], Tensor],
    mask: Tensor,
    weight: Tensor,
    bias: Tensor,
    filters: Filters,
) -> Tensor:
    time, lengths, parts = mask.shape[1], None if mask.all() else mask.sum(1, keepdim=True), []
    for (width, _), matrix in zip(filters, filter_matrices(weight, filters), strict=True):
        starts = torch.arange(max(time - width, 0) + 1)
        outside = None if lengths is None else starts > (lengths - width).clamp(min=0)
        if time < width:
            matrix = matrix[:, : time * weight.shape[1]].contiguous()
        parts.append(maxima(matrix, outside))
    return torch.cat(parts, 1).add_(bias).relu_()


def _linear(inputs: Tensor, matrix: Tensor) -> Tensor:
    outputs = onednn.linear(inputs, matrix, None)
    return torch.nn.functional.linear(inputs, matrix) if outputs is NotImplemented else outputs


def _windows(inputs: Tensor, span: int) -> Tensor:
    """(batch, time, embedding) -> (batch, windows, span)."""
    return inputs.flatten(1).unfold(1, span, inputs.shape[2]).contiguous()


def _masked(scores: Tensor, outside: Tensor | None) -> Tensor:
    return scores if outside is None else scores.add_(torch.where(outside, -torch.inf, 0.0)[..., None])


def _dense_maxima(inputs: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
    scores = _masked(_linear(_windows(inputs, matrix.shape[1]), matrix), outside)
    # Only `max` keeps the places, which make the backward pass cheap and the forward one slow.
    return scores.max(1).values if scores.requires_grad else scores.amax(1)


class _SparseMaxima(torch.autograd.Function):
    """The backward pass touches only the one window that each filter chose."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
        windows = _windows(inputs, matrix.shape[1])
        scores = _masked(_linear(windows, matrix), outside)
        # Unlike `max`, pooling finds the places with vector instructions.
        image = scores[:, None].permute(0, 3, 1, 2)
        maxima, places = max_pool2d_with_indices(image, (1, scores.shape[1]))
        ctx.save_for_backward(windows, matrix, places.flatten(1))
        ctx.shape = inputs.shape
        return maxima.flatten(1)

    @staticmethod
    @once_differentiable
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


def _lookup_maxima(words: Tensor, tokens: Tensor, matrix: Tensor, outside: Tensor | None) -> Tensor:
    """For many sentences, given as rows of the embeddings `words`.

    Each word is multiplied once with each position of each filter. A window then costs `width` additions.
    """
    most = max(16, LOOKUP_TABLE * words.shape[1] // (len(words) * matrix.shape[1]) // 16 * 16)
    if len(matrix) > most:
        return torch.cat([_lookup_maxima(words, tokens, part, outside) for part in matrix.split(most)], 1)
    filters, embedding = len(matrix), words.shape[1]
    columns = matrix.view(filters, -1, embedding).transpose(0, 1)
    width = len(columns)
    table = _linear(words, columns.reshape(-1, embedding)).view(-1, filters)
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
