"""Clipping and Adam over all of a network's tensors, in two launches.

torch's fused Adam gives each block 65,536 numbers, which leaves most of a GPU idle on networks this small.
"""

import math
from itertools import accumulate
from typing import Any

import triton
import triton.language as tl

BLOCK = tl.constexpr(1024)
NORM_PARTS = tl.constexpr(256)


@triton.jit
def _squares(gradients, sizes, parts, steps):
    part = tl.program_id(0)
    total = tl.zeros((BLOCK,), tl.float32)
    for index in tl.static_range(len(gradients)):
        for start in range(part * BLOCK, sizes[index], NORM_PARTS * BLOCK):
            place = start + tl.arange(0, BLOCK)
            gradient = tl.load(gradients[index] + place, place < sizes[index], 0.0)
            total += gradient * gradient
    tl.store(parts + part, tl.sum(total))
    if part == 0:
        tl.store(steps, tl.load(steps) + 1)


@triton.jit
def _update(
    parameters, gradients, means, squares, sizes, firsts, parts, steps,
    rate, beta1, beta2, log_beta1, log_beta2, epsilon, decay, clip, CLIPPED: tl.constexpr,
):  # fmt: skip
    block, step = tl.program_id(0), tl.load(steps)
    scale = 1.0
    if CLIPPED:
        scale = 1 / tl.maximum(tl.sqrt(tl.sum(tl.load(parts + tl.arange(0, NORM_PARTS)))) / clip, 1.0)
    for index in tl.static_range(len(parameters)):
        if (block >= firsts[index]) & (block < firsts[index + 1]):
            place = (block - firsts[index]) * BLOCK + tl.arange(0, BLOCK)
            inside = place < sizes[index]
            gradient = tl.load(gradients[index] + place, inside) * scale
            mean = beta1 * tl.load(means[index] + place, inside) + (1 - beta1) * gradient
            square = beta2 * tl.load(squares[index] + place, inside) + (1 - beta2) * gradient * gradient
            weights = tl.load(parameters[index] + place, inside) * (1 - rate * decay)
            spread = tl.sqrt(square / (1 - tl.exp(step * log_beta2))) + epsilon
            tl.store(means[index] + place, mean, inside)
            tl.store(squares[index] + place, square, inside)
            tl.store(
                parameters[index] + place,
                weights - rate / (1 - tl.exp(step * log_beta1)) * mean / spread,
                inside,
            )


def step(*arguments: Any) -> Any:
    parameters, gradients, means, squares = map(tuple, arguments[:4])
    steps, rate, betas, epsilon, decay, clip = arguments[4:]
    if not all(weights.is_contiguous() and weights.dtype == steps.dtype for weights in parameters):
        return NotImplemented
    sizes = tuple(weights.numel() for weights in parameters)
    firsts = tuple(accumulate((triton.cdiv(size, BLOCK.value) for size in sizes), initial=0))
    parts = steps.new_empty(NORM_PARTS.value)
    if clip is None:
        steps.add_(1)
    else:
        _squares[(NORM_PARTS.value,)](gradients, sizes, parts, steps)
    logs = [math.log(max(beta, 1e-30)) for beta in betas]
    _update[(firsts[-1],)](
        parameters, gradients, means, squares, sizes, firsts, parts, steps,
        float(rate), *map(float, betas), *logs, epsilon, float(decay), float(clip or 0), clip is not None,
    )  # fmt: skip
    return None
