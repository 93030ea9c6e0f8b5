"""A highway layer's gate in one launch each way, in place of a dozen."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.autograd.function import once_differentiable

BLOCK = tl.constexpr(512)


@triton.jit
def _parts(features, projected, size):
    row, unit = tl.program_id(0).to(tl.int64), tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    inside, place, pair = unit < size, row * size + unit, row * 2 * size + unit
    carried, transformed = tl.load(features + place, inside), tl.load(projected + pair, inside)
    return inside, place, pair, carried, transformed, tl.sigmoid(tl.load(projected + pair + size, inside))


@triton.jit
def _forward(features, projected, mixed, size):
    inside, place, _, carried, transformed, gate = _parts(features, projected, size)
    tl.store(mixed + place, carried + gate * (tl.maximum(transformed, 0.0) - carried), inside)


@triton.jit
def _backward(features, projected, upstream, d_features, d_projected, size):
    inside, place, pair, carried, transformed, gate = _parts(features, projected, size)
    gradient = tl.load(upstream + place, inside)
    tl.store(d_features + place, gradient * (1 - gate), inside)
    tl.store(d_projected + pair, tl.where(transformed > 0, gradient * gate, 0.0), inside)
    d_gate = gradient * (tl.maximum(transformed, 0.0) - carried) * gate * (1 - gate)
    tl.store(d_projected + pair + size, d_gate, inside)


def _grid(features: Tensor) -> tuple[int, int]:
    size = features.shape[-1]
    return features.numel() // size, triton.cdiv(size, BLOCK.value)


class Gate(torch.autograd.Function):
    """`projected` holds the transformed features, then the gate's logits."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, projected: Tensor) -> Tensor:
        features, projected = features.contiguous(), projected.contiguous()
        mixed = torch.empty_like(features)
        _forward[_grid(features)](features, projected, mixed, features.shape[-1])
        ctx.save_for_backward(features, projected)
        return mixed

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor, ...]:
        features, projected = ctx.saved_tensors
        gradients = torch.empty_like(features), torch.empty_like(projected)
        _backward[_grid(features)](
            features, projected, upstream[0].contiguous(), *gradients, features.shape[-1]
        )
        return gradients
