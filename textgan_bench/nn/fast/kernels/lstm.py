"""A narrow LSTM in one launch: a program keeps the state matrix in registers and walks one sentence."""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.autograd.function import once_differentiable

from textgan_bench.nn.fast.kernels.sizes import float32_precision, tile

MOST_WIDTH = 64  # beyond this the state matrix no longer fits in registers


@triton.jit
def _tanh(x):
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def _gate_matrices(weight, rows, columns, WIDTH: tl.constexpr):
    inside = (rows < WIDTH) & (columns < WIDTH)
    first = weight + rows * WIDTH + columns
    area: tl.constexpr = WIDTH * WIDTH
    return (
        tl.load(first, inside, 0.0),
        tl.load(first + area, inside, 0.0),
        tl.load(first + 2 * area, inside, 0.0),
        tl.load(first + 3 * area, inside, 0.0),
    )


@triton.jit
def _load_gates(first, mask, WIDTH: tl.constexpr):
    return (
        tl.load(first, mask, 0.0),
        tl.load(first + WIDTH, mask, 0.0),
        tl.load(first + 2 * WIDTH, mask, 0.0),
        tl.load(first + 3 * WIDTH, mask, 0.0),
    )


@triton.jit
def _store_gates(first, i, f, g, o, mask, WIDTH: tl.constexpr):
    tl.store(first, i, mask)
    tl.store(first + WIDTH, f, mask)
    tl.store(first + 2 * WIDTH, g, mask)
    tl.store(first + 3 * WIDTH, o, mask)


@triton.jit(do_not_specialize=["time"])
def _forward(
    projected, weight, first_h, first_c, all_h, all_c, gates, h_before, time,
    WIDTH: tl.constexpr, UNITS: tl.constexpr, STARTED: tl.constexpr, SAVE: tl.constexpr,
):  # fmt: skip
    row, unit = tl.program_id(0).to(tl.int64), tl.arange(0, UNITS)
    inside = unit < WIDTH
    u_i, u_f, u_g, u_o = _gate_matrices(weight, unit[:, None], unit[None, :], WIDTH)
    h, c = tl.zeros((UNITS,), tl.float32), tl.zeros((UNITS,), tl.float32)
    if STARTED:
        h, c = (
            tl.load(first_h + row * WIDTH + unit, inside, 0.0),
            tl.load(first_c + row * WIDTH + unit, inside, 0.0),
        )
    x_i, x_f, x_g, x_o = _load_gates(projected + row * time * 4 * WIDTH + unit, inside, WIDTH)
    for step in range(time):
        place = row * time + step
        # Asked for a step early, since waiting for memory would take longer than the step itself.
        more = unit < tl.where(step + 1 < time, WIDTH, 0)
        coming = _load_gates(projected + (place + 1) * 4 * WIDTH + unit, more, WIDTH)
        i = tl.sigmoid(x_i + tl.sum(u_i * h[None, :], 1))
        f = tl.sigmoid(x_f + tl.sum(u_f * h[None, :], 1))
        g = _tanh(x_g + tl.sum(u_g * h[None, :], 1))
        o = tl.sigmoid(x_o + tl.sum(u_o * h[None, :], 1))
        if SAVE:
            _store_gates(gates + place * 4 * WIDTH + unit, i, f, g, o, inside, WIDTH)
            tl.store(h_before + place * WIDTH + unit, h, inside)
        c = f * c + i * g
        h = o * _tanh(c)
        tl.store(all_h + place * WIDTH + unit, h, inside)
        tl.store(all_c + place * WIDTH + unit, c, inside)
        x_i, x_f, x_g, x_o = coming


@triton.jit(do_not_specialize=["time"])
def _backward(
    gates, weight, first_c, all_c, d_all_h, d_all_c, d_gates, d_first_h, d_first_c, time,
    WIDTH: tl.constexpr, UNITS: tl.constexpr, STARTED: tl.constexpr, THROUGH_C: tl.constexpr,
):  # fmt: skip
    row, unit = tl.program_id(0).to(tl.int64), tl.arange(0, UNITS)
    inside = unit < WIDTH
    u_i, u_f, u_g, u_o = _gate_matrices(weight, unit[None, :], unit[:, None], WIDTH)  # transposed
    d_h, d_c, c_start = (
        tl.zeros((UNITS,), tl.float32),
        tl.zeros((UNITS,), tl.float32),
        tl.zeros((UNITS,), tl.float32),
    )
    if STARTED:
        c_start = tl.load(first_c + row * WIDTH + unit, inside, 0.0)
    last = row * time + time - 1
    i, f, g, o = _load_gates(gates + last * 4 * WIDTH + unit, inside, WIDTH)
    c = tl.load(all_c + last * WIDTH + unit, inside, 0.0)
    d_out = tl.load(d_all_h + last * WIDTH + unit, inside, 0.0)
    for back in range(time):
        place, more = last - back, unit < tl.where(back + 1 < time, WIDTH, 0)
        coming = _load_gates(gates + (place - 1) * 4 * WIDTH + unit, more, WIDTH)
        d_coming = tl.load(d_all_h + (place - 1) * WIDTH + unit, more, 0.0)
        c_before = tl.where(more, tl.load(all_c + (place - 1) * WIDTH + unit, more, 0.0), c_start)
        d_h += d_out
        if THROUGH_C:
            d_c += tl.load(d_all_c + place * WIDTH + unit, inside, 0.0)
        squashed = _tanh(c)
        d_c += d_h * o * (1 - squashed * squashed)
        d_i, d_f = d_c * g * i * (1 - i), d_c * c_before * f * (1 - f)
        d_g, d_o = d_c * i * (1 - g * g), d_h * squashed * o * (1 - o)
        _store_gates(d_gates + place * 4 * WIDTH + unit, d_i, d_f, d_g, d_o, inside, WIDTH)
        d_h = tl.sum(u_i * d_i[None, :] + u_f * d_f[None, :] + u_g * d_g[None, :] + u_o * d_o[None, :], 1)
        d_c *= f
        i, f, g, o = coming
        c, d_out = c_before, d_coming
    tl.store(d_first_h + row * WIDTH + unit, d_h, inside)
    tl.store(d_first_c + row * WIDTH + unit, d_c, inside)


def _warps(width: int) -> int:
    return 4 if width <= 32 else 8


def sequence(inputs: Tensor, h: Tensor | None, c: Tensor | None, *weights: Tensor) -> tuple[Tensor, Tensor]:
    input_weight, state_weight, bias, _ = weights
    if state_weight.shape[1] > MOST_WIDTH:
        return NotImplemented
    projected = torch.nn.functional.linear(inputs, input_weight, bias)
    return _Recurrence.apply(projected, state_weight, h, c, torch.is_grad_enabled())


class _Recurrence(torch.autograd.Function):
    """h and c at every step, from (batch, time, 4 * width) inputs that are already projected."""

    @staticmethod
    def forward(
        ctx: Any, projected: Tensor, weight: Tensor, h: Tensor | None, c: Tensor | None, save: bool
    ) -> tuple[Tensor, Tensor]:
        (batch, time, _), width = projected.shape, weight.shape[1]
        projected = projected.contiguous()
        all_h, all_c = projected.new_empty(batch, time, width), projected.new_empty(batch, time, width)
        gates, h_before = (torch.empty_like(projected), torch.empty_like(all_h)) if save else (all_h, all_h)
        ctx.started = h is not None
        h, c = (weight if part is None else part.contiguous() for part in (h, c))
        _forward[(batch,)](
            projected, weight, h, c, all_h, all_c, gates, h_before, time,
            width, tile(width), ctx.started, save, num_warps=_warps(width), num_stages=1,
        )  # fmt: skip
        ctx.save_for_backward(gates, weight, c, all_c, h_before)
        ctx.set_materialize_grads(False)
        return all_h, all_c

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, *upstream: Tensor | None) -> tuple[Tensor | None, ...]:
        gates, weight, c, all_c, h_before = ctx.saved_tensors
        batch, time, width = all_c.shape
        d_all_h = torch.zeros_like(all_c) if upstream[0] is None else upstream[0].contiguous()
        d_all_c = d_all_h if upstream[1] is None else upstream[1].contiguous()
        d_gates, (d_h, d_c) = torch.empty_like(gates), gates.new_empty(2, batch, width)
        _backward[(batch,)](
            gates, weight, c, all_c, d_all_h, d_all_c, d_gates, d_h, d_c, time,
            width, tile(width), ctx.started, upstream[1] is not None, num_warps=_warps(width), num_stages=1,
        )  # fmt: skip
        d_weight = d_gates.flatten(0, 1).T @ h_before.flatten(0, 1)
        return d_gates, d_weight, *((d_h, d_c) if ctx.started else (None, None)), None


@triton.jit
def _projected(
    values, weight, row, rows, line, total,
    WIDTH: tl.constexpr, SIZE: tl.constexpr, DEPTH: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    for start in tl.static_range(0, SIZE, DEPTH):
        unit = start + tl.arange(0, DEPTH)
        left = tl.load(
            values + row[:, None] * SIZE + unit[None, :], (row < rows)[:, None] & (unit < SIZE)[None, :], 0.0
        )
        right = tl.load(
            weight + line[None, :] * SIZE + unit[:, None],
            (line < 4 * WIDTH)[None, :] & (unit < SIZE)[:, None],
            0.0,
        )
        total = tl.dot(left, right, total, input_precision=PRECISION)
    return total


@triton.jit(do_not_specialize=["rows"])
def _cell(
    inputs, h, c, input_weight, state_weight, bias, next_h, next_c, rows,
    INPUT: tl.constexpr, WIDTH: tl.constexpr, ROWS: tl.constexpr, UNITS: tl.constexpr,
    PRECISION: tl.constexpr,
):  # fmt: skip
    row = tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS)
    # A unit's four gates lie side by side, so that one product gives them all and two splits part them.
    column = tl.arange(0, 4 * UNITS)
    line = column % 4 * WIDTH + tl.minimum(tl.program_id(1) * UNITS + column // 4, WIDTH - 1)
    total = tl.zeros((ROWS, 4 * UNITS), tl.float32) + tl.load(bias + line)[None, :]
    total = _projected(inputs, input_weight, row, rows, line, total, WIDTH, INPUT, 32, PRECISION)
    total = _projected(h, state_weight, row, rows, line, total, WIDTH, WIDTH, 32, PRECISION)
    even, odd = tl.split(tl.reshape(total, (ROWS, UNITS, 2, 2)))
    i, g = tl.split(even)
    f, o = tl.split(odd)
    unit = tl.program_id(1) * UNITS + tl.arange(0, UNITS)
    place, inside = row[:, None] * WIDTH + unit[None, :], (row < rows)[:, None] & (unit < WIDTH)[None, :]
    memory = tl.sigmoid(f) * tl.load(c + place, inside, 0.0) + tl.sigmoid(i) * _tanh(g)
    tl.store(next_c + place, memory, inside)
    tl.store(next_h + place, tl.sigmoid(o) * _tanh(memory), inside)


def step(inputs: Tensor, h: Tensor, c: Tensor, *weights: Tensor) -> tuple[Tensor, Tensor]:
    rows, width = h.shape
    if torch.is_grad_enabled() or width > MOST_WIDTH or inputs.shape[1] > 4 * MOST_WIDTH:
        return NotImplemented
    next_h, next_c = h.new_empty(rows, width), h.new_empty(rows, width)
    _cell[(triton.cdiv(rows, 32), triton.cdiv(width, 16))](
        inputs.contiguous(), h.contiguous(), c.contiguous(), *weights[:3], next_h, next_c, rows,
        inputs.shape[1], width, 32, 16, float32_precision(),
    )  # fmt: skip
    return next_h, next_c
