"""A classifier's output layer, for a few classes, with its cross-entropy and weight penalty.

cuBLAS is slow on a matrix with two columns, and the plain form takes some twenty launches.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.autograd.function import once_differentiable

MOST_CLASSES = 8
UNITS = tl.constexpr(2048)  # features at a time, forwards
ROWS = tl.constexpr(64)  # the tile of the backward pass
COLUMNS = tl.constexpr(32)


@triton.jit
def _forward(
    features, weight, bias, classes, losses, d_logits, size, penalty, COUNT: tl.constexpr, SLOTS: tl.constexpr
):
    row, batch, slot = tl.program_id(0).to(tl.int64), tl.num_programs(0), tl.arange(0, SLOTS)
    exists = slot < COUNT
    logits = tl.load(bias + slot, exists, 0.0)
    squares = logits * logits
    for start in range(0, size, UNITS):
        unit = start + tl.arange(0, UNITS)
        inside = exists[:, None] & (unit < size)[None, :]
        matrix = tl.load(weight + slot[:, None] * size + unit[None, :], inside, 0.0)
        logits += tl.sum(matrix * tl.load(features + row * size + unit, unit < size, 0.0)[None, :], 1)
        squares += tl.sum(matrix * matrix, 1)
    logits = tl.where(exists, logits, -float("inf"))
    logits -= tl.max(logits)
    logits -= tl.log(tl.sum(tl.exp(logits)))
    right = slot == tl.load(classes + row)
    tl.store(losses + row, (penalty * tl.sum(squares) - tl.sum(tl.where(right, logits, 0.0))) / batch)
    tl.store(d_logits + row * COUNT + slot, (tl.exp(logits) - right) / batch, exists)


@triton.jit
def _backward(
    features, weight, bias, d_logits, upstream, d_features, d_weight, d_bias, batch, size, penalty,
    COUNT: tl.constexpr, SLOTS: tl.constexpr,
):  # fmt: skip
    unit, slot = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS), tl.arange(0, SLOTS)
    scale, exists = tl.load(upstream), slot < COUNT
    entry, known = slot[:, None] * size + unit[None, :], exists[:, None] & (unit < size)[None, :]
    matrix = tl.load(weight + entry, known, 0.0)
    d_matrix, d_offsets = 2 * penalty * matrix, 2 * penalty * tl.load(bias + slot, exists, 0.0)
    for start in range(0, batch, ROWS):
        row = start + tl.arange(0, ROWS).to(tl.int64)
        place, inside = row[:, None] * size + unit[None, :], (row < batch)[:, None] & (unit < size)[None, :]
        wanted = (row < batch)[:, None] & exists[None, :]
        slopes = tl.load(d_logits + row[:, None] * COUNT + slot[None, :], wanted, 0.0)
        d_matrix += tl.sum(slopes[:, :, None] * tl.load(features + place, inside, 0.0)[:, None, :], 0)
        d_offsets += tl.sum(slopes, 0)
        tl.store(d_features + place, scale * tl.sum(slopes[:, :, None] * matrix[None, :, :], 1), inside)
    tl.store(d_weight + entry, scale * d_matrix, known)
    if tl.program_id(0) == 0:
        tl.store(d_bias + slot, scale * d_offsets, exists)


def penalised_cross_entropy(
    features: Tensor, weight: Tensor, bias: Tensor, classes: Tensor, penalty: float
) -> Tensor:
    if len(bias) > MOST_CLASSES:
        return NotImplemented
    return _PenalisedCrossEntropy.apply(features, weight.contiguous(), bias, classes, penalty)


class _PenalisedCrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, features: Tensor, weight: Tensor, bias: Tensor, classes: Tensor, penalty: float
    ) -> Tensor:
        features, (batch, size), count = features.contiguous(), features.shape, len(bias)
        losses, d_logits = features.new_empty(batch), features.new_empty(batch, count)
        ctx.constants = (size, float(penalty), count, triton.next_power_of_2(count))
        _forward[(batch,)](features, weight, bias, classes.contiguous(), losses, d_logits, *ctx.constants)
        ctx.save_for_backward(features, weight, bias, d_logits)
        return losses.sum()

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        saved = ctx.saved_tensors
        gradients, (batch, size) = [torch.empty_like(tensor) for tensor in saved[:3]], saved[0].shape
        _backward[(triton.cdiv(size, COLUMNS.value),)](*saved, upstream[0], *gradients, batch, *ctx.constants)
        return *gradients, None, None
