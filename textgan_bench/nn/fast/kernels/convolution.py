"""Every filter width in one launch, with the maximum over time taken before anything is stored.

A program takes one block of filters of one width, and a tile of 8 sentences by 8 positions at a time.

Where TF32 is allowed, the factors are float16 instead. That keeps the same ten bits of each number, and
tensor cores take it in any layout, as the backward pass needs. Sums stay in float32.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.autograd.function import once_differentiable

from textgan_bench.nn.fast.kernels.sizes import dot_precision, tile

MOST_EMBEDDING = 128  # that a program can hold at once
FILTERS = tl.constexpr(64)
SENTENCES = tl.constexpr(8)
POSITIONS = tl.constexpr(8)
TILE = tl.constexpr(64)
SHARE = tl.constexpr(64)  # the sentences whose part of a filter's gradient one program sums


@cache
def _tables(filters: Sequence[tuple[int, int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Blocks as (width, first filter, filters, first row of weights), and each (block, offset) pair."""
    blocks, first, row = [], 0, 0
    for width, count in filters:
        for done in range(0, count, FILTERS.value):
            blocks.append((width, first + done, min(FILTERS.value, count - done), row + done * width))
        first, row = first + count, row + count * width
    blocks.sort(reverse=True)  # the longest jobs start first
    taps = [(number, offset) for number, block in enumerate(blocks) for offset in range(block[0])]
    return torch.tensor(blocks, dtype=torch.int32, device=device), torch.tensor(
        taps, dtype=torch.int32, device=device
    )


@triton.jit
def _block(blocks, number):
    """Its width, its filters' numbers, which of them exist, and each one's first row of weights."""
    width, own = tl.load(blocks + 4 * number), tl.arange(0, FILTERS)
    exists = own < tl.load(blocks + 4 * number + 2)
    return (
        width,
        tl.load(blocks + 4 * number + 1) + own,
        exists,
        tl.load(blocks + 4 * number + 3) + own * width,
    )


@triton.jit
def _tile_rows(first, lengths, batch):
    """The sentence, the position in the tile and the sentence's length, for each row of a tile."""
    sentence = first + tl.arange(0, TILE) // POSITIONS
    return (
        sentence.to(tl.int64),
        tl.arange(0, TILE) % POSITIONS,
        tl.load(lengths + sentence, sentence < batch, 0),
    )


@triton.jit
def _lines(matrix, rows, wanted, EMBEDDING: tl.constexpr, DEPTH: tl.constexpr):
    unit = tl.arange(0, DEPTH)[None, :]
    return tl.load(matrix + rows[:, None] * EMBEDDING + unit, wanted[:, None] & (unit < EMBEDDING), 0.0)


@triton.jit(do_not_specialize=["batch", "time"])
def _forward(
    inputs, lengths, weight, bias, blocks, features, places, batch, time, size,
    EMBEDDING: tl.constexpr, DEPTH: tl.constexpr, PRECISION: tl.constexpr, SAVE: tl.constexpr,
):  # fmt: skip
    width, number, exists, weight_rows = _block(blocks, tl.program_id(1))
    first = tl.program_id(0) * SENTENCES
    sentence, offset, length = _tile_rows(first, lengths, batch)
    last = tl.maximum(length - width, 0)
    best = tl.full((TILE, FILTERS), -float("inf"), tl.float32)
    at = tl.zeros((TILE, FILTERS), tl.int32)
    for start in range(0, tl.max(last) + 1, POSITIONS):
        position = start + offset
        scores = tl.zeros((TILE, FILTERS), tl.float32)
        for tap in range(width):
            words = _lines(
                inputs, sentence * time + position + tap, position + tap < length, EMBEDDING, DEPTH
            )
            taps = _lines(weight, weight_rows + tap, exists, EMBEDDING, DEPTH)
            scores = tl.dot(words, tl.trans(taps), scores, input_precision=PRECISION)
        better = (position <= last)[:, None] & (scores > best)
        best = tl.where(better, scores, best)
        if SAVE:
            at = tl.where(better, position[:, None], at)
    by_sentence = tl.reshape(best, (SENTENCES, POSITIONS, FILTERS))
    top = tl.max(by_sentence, 1)
    value = top + tl.load(bias + number, exists, 0.0)[None, :]
    own = first + tl.arange(0, SENTENCES)
    place, inside = (
        own.to(tl.int64)[:, None] * size + number[None, :],
        (own < batch)[:, None] & exists[None, :],
    )
    tl.store(features + place, tl.maximum(value, 0.0), inside)
    if SAVE:
        won = tl.where(by_sentence == top[:, None, :], tl.reshape(at, (SENTENCES, POSITIONS, FILTERS)), time)
        tl.store(places + place, tl.where(value > 0, tl.min(won, 1), -time - 1), inside)  # ReLU: no window


@triton.jit
def _winners(upstream, places, sentence, number, exists, batch, size):
    """For a tile's rows, each filter's gradient and the window that it flows through.

    The gradients are in a unit, also returned, that puts the largest near the top of float16's range.
    """
    place, inside = sentence[:, None] * size + number[None, :], (sentence < batch)[:, None] & exists[None, :]
    window = tl.load(places + place, inside, -1)
    gradient = tl.where(window >= 0, tl.load(upstream + place, inside, 0.0), 0.0)
    scale = tl.maximum(tl.max(tl.abs(gradient)) / 16384, 1e-30)
    return gradient / scale, window, scale


@triton.jit(do_not_specialize=["batch", "time"])
def _backward(
    inputs, lengths, weight, upstream, places, blocks, taps, d_inputs, d_weight, d_bias,
    batch, time, size, weight_lines, block_count,
    EMBEDDING: tl.constexpr, DEPTH: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    """Some programs make the inputs' gradient and the others the weights', so that they run side by side."""
    job, share, unit = tl.program_id(0), tl.program_id(1), tl.arange(0, DEPTH)[None, :]
    tiles: tl.constexpr = SHARE // SENTENCES
    if job < block_count * tiles:
        width, number, exists, weight_rows = _block(blocks, job // tiles)
        sentence, offset, length = _tile_rows(share * SHARE + job % tiles * SENTENCES, lengths, batch)
        gradient, window, scale = _winners(upstream, places, sentence, number, exists, batch, size)
        longest = tl.max(length)
        for start in range(0, longest, POSITIONS):
            position = start + offset
            total = tl.zeros((TILE, DEPTH), tl.float32)
            latest = tl.maximum(longest - width, 0)  # no window starts after this
            for tap in range(tl.maximum(start - latest, 0), tl.minimum(width, start + POSITIONS)):
                flowing = tl.where(window == (position - tap)[:, None], gradient, 0.0)
                lines = _lines(weight, weight_rows + tap, exists, EMBEDDING, DEPTH)
                total = tl.dot(flowing.to(lines.dtype), lines, total, input_precision=PRECISION)
            target = d_inputs + (sentence * time + position)[:, None] * EMBEDDING + unit
            wanted = (position < length)[:, None] & (unit < EMBEDDING)
            tl.atomic_add(target, total * scale, wanted, sem="relaxed")
    else:
        _weight_gradient(
            inputs, lengths, upstream, places, blocks, taps + 2 * (job - block_count * tiles),
            d_weight + share.to(tl.int64) * weight_lines * EMBEDDING, d_bias + share * size,
            share * SHARE, batch, time, size, EMBEDDING, DEPTH, PRECISION,
        )  # fmt: skip


@triton.jit
def _weight_gradient(
    inputs, lengths, upstream, places, blocks, job, d_weight, d_bias, begin, batch, time, size,
    EMBEDDING: tl.constexpr, DEPTH: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    """For one offset in the windows of one block, a position of all the share's sentences at a time."""
    width, number, exists, weight_rows = _block(blocks, tl.load(job))
    tap, unit = tl.load(job + 1), tl.arange(0, DEPTH)[None, :]
    sentence = begin + tl.arange(0, SHARE).to(tl.int64)
    length = tl.load(lengths + sentence, sentence < batch, 0)
    gradient, window, scale = _winners(upstream, places, sentence, number, exists, batch, size)
    if tap == 0:
        tl.store(d_bias + number, tl.sum(gradient, 0) * scale, exists)
    gradient, window = tl.trans(gradient), tl.trans(window)
    total = tl.zeros((FILTERS, DEPTH), tl.float32)
    for position in range(tl.maximum(tl.max(length) - width, 0) + 1):
        words = _lines(inputs, sentence * time + position + tap, position + tap < length, EMBEDDING, DEPTH)
        flowing = tl.where(window == position, gradient, 0.0)
        total = tl.dot(flowing.to(words.dtype), words, total, input_precision=PRECISION)
    tl.store(
        d_weight + (weight_rows + tap)[:, None] * EMBEDDING + unit,
        total * scale,
        exists[:, None] & (unit < EMBEDDING),
    )


def pooled(
    inputs: Tensor, mask: Tensor, weight: Tensor, bias: Tensor, filters: Sequence[tuple[int, int]]
) -> Tensor:
    if inputs.shape[2] > MOST_EMBEDDING:
        return NotImplemented
    lengths = mask.sum(1, dtype=torch.int32)
    return _PooledConvolution.apply(inputs, weight, bias, lengths, filters, torch.is_grad_enabled())


class _PooledConvolution(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        weight: Tensor,
        bias: Tensor,
        lengths: Tensor,
        filters: Sequence[tuple[int, int]],
        save: bool,
    ) -> Tensor:
        inputs, (batch, time, embedding), size = inputs.contiguous(), inputs.shape, len(bias)
        ctx.tables = blocks, _ = _tables(filters, inputs.device)
        features = inputs.new_empty(batch, size)
        if dot_precision() == "tf32":
            inputs, weight = inputs.half(), weight.half()
        places = torch.empty_like(features, dtype=torch.int32) if save else blocks
        _forward[(triton.cdiv(batch, SENTENCES.value), len(blocks))](
            inputs, lengths, weight, bias, blocks, features, places, batch, time, size,
            embedding, tile(embedding), dot_precision(), save, num_stages=2,
        )  # fmt: skip
        ctx.save_for_backward(inputs, weight, lengths, places)
        return features

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *upstream: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight, lengths, places), (blocks, taps) = ctx.saved_tensors, ctx.tables
        (batch, time, embedding), size = inputs.shape, places.shape[1]
        shares = triton.cdiv(batch, SHARE.value)
        d_inputs = torch.zeros_like(inputs, dtype=torch.float32)
        d_weight, d_bias = d_inputs.new_empty(shares, *weight.shape), d_inputs.new_empty(shares, size)
        _backward[(len(blocks) * (SHARE.value // SENTENCES.value) + len(taps), shares)](
            inputs, lengths, weight, upstream[0].contiguous(), places, blocks, taps,
            d_inputs, d_weight, d_bias, batch, time, size, len(weight), len(blocks),
            embedding, tile(embedding), dot_precision(), num_stages=2,
        )  # fmt: skip
        summed = [part[0] if shares == 1 else part.sum(0) for part in (d_weight, d_bias)]
        return d_inputs, *summed, None, None, None
