"""The output layer's losses, and sampling that never stores the logits."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from textgan_bench.nn.fast.kernels.sizes import dot_precision, tile
from textgan_bench.nn.fast.logits import Blocked, RowLoss, joined, logit_blocks

GROUP = 64  # tokens whose total probability the sampler keeps


@triton.jit
def _log_normaliser(row, size, BLOCK: tl.constexpr):
    top, total = -1e30, 0.0
    for start in range(0, size, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        logits = tl.load(row + columns, mask=columns < size, other=-float("inf"))
        higher = tl.maximum(top, tl.max(logits))
        total = total * tl.exp(top - higher) + tl.sum(tl.exp(logits - higher))
        top = higher
    return top + tl.log(total)


@triton.jit
def _nll(all_logits, tokens, weights, values, size, GRADIENT: tl.constexpr, BLOCK: tl.constexpr):
    index = tl.program_id(0)
    row = all_logits + index.to(tl.int64) * size
    token = tl.load(tokens + index)
    real = token < size
    own = tl.load(row + token, mask=real, other=0.0)
    normaliser = _log_normaliser(row, size, BLOCK)
    tl.store(values + index, tl.where(real, normaliser - own, 0.0))
    if GRADIENT:
        weight = tl.where(real, tl.load(weights + index), 0.0)
        tl.debug_barrier()
        for start in range(0, size, BLOCK):
            columns = start + tl.arange(0, BLOCK)
            chances = tl.exp(tl.load(row + columns, mask=columns < size, other=0.0) - normaliser)
            tl.store(row + columns, (chances - (columns == token)) * weight, mask=columns < size)


@triton.jit
def _divergence(all_logits, all_others, weights, values, size, BLOCK: tl.constexpr):
    index = tl.program_id(0)
    row, other = all_logits + index.to(tl.int64) * size, all_others + index.to(tl.int64) * size
    normaliser = _log_normaliser(row, size, BLOCK)
    shift = normaliser - _log_normaliser(other, size, BLOCK)
    terms = tl.zeros((BLOCK,), tl.float32)
    for start in range(0, size, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        logits = tl.load(row + columns, mask=columns < size, other=0.0)
        log_ratios = logits - tl.load(other + columns, mask=columns < size, other=0.0) - shift
        terms += tl.where(columns < size, tl.exp(logits - normaliser) * log_ratios, 0.0)
    total, weight = tl.sum(terms), tl.load(weights + index)
    tl.store(values + index, total)
    for start in range(0, size, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        logits = tl.load(row + columns, mask=columns < size, other=0.0)
        log_ratios = logits - tl.load(other + columns, mask=columns < size, other=0.0) - shift
        tl.store(
            row + columns, tl.exp(logits - normaliser) * (log_ratios - total) * weight, mask=columns < size
        )


class Fused(Blocked):
    """Each block's softmax, loss and gradient in one launch, which also multiplies by the shares."""

    def block_log_prob(self, logits: Tensor, tokens: Tensor) -> Tensor:
        return -self.block_nll(logits, tokens, None)

    def block_nll(self, logits: Tensor, tokens: Tensor, shares: Tensor | None) -> Tensor:
        values, size = logits.new_empty(len(logits)), logits.shape[1]
        weights = values if shares is None else shares.contiguous()
        _nll[(len(logits),)](
            logits, tokens.contiguous(), weights, values, size, shares is not None, tile(size, 2048)
        )
        return values

    def block_divergence(self, logits: Tensor, others: Tensor, shares: Tensor) -> Tensor:
        values, size = logits.new_empty(len(logits)), logits.shape[1]
        _divergence[(len(logits),)](logits, others, shares.contiguous(), values, size, tile(size, 2048))
        return values

    def sweep(
        self, hidden: Tensor, weight: Tensor, bias: Tensor, loss: RowLoss, shares: Tensor
    ) -> list[Tensor]:
        losses, d_hidden = [], []
        d_layer: list[Tensor] = []
        for logits, rows in logit_blocks(hidden, weight, bias):
            losses.append(loss(logits, rows))
            d_hidden.append(logits @ weight)
            parts = [logits.T @ hidden[rows], logits.sum(0)]
            d_layer = list(torch.foreach.add(d_layer, parts)) if d_layer else parts
        return [joined(losses), joined(d_hidden), *d_layer]


FUSED = Fused()


@triton.jit(do_not_specialize=["rows"])
def _group_totals(
    hidden, weight, bias, totals, rows, size, WIDTH: tl.constexpr,
    ROWS: tl.constexpr, GROUP: tl.constexpr, DEPTH: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    """The log-sum-exp of one group's logits, for a tile of rows."""
    row = tl.program_id(0).to(tl.int64) * ROWS + tl.arange(0, ROWS)
    token = tl.program_id(1) * GROUP + tl.arange(0, GROUP)
    logits = tl.zeros((ROWS, GROUP), tl.float32)
    for start in range(0, WIDTH, DEPTH):
        unit = start + tl.arange(0, DEPTH)
        states = tl.load(
            hidden + row[:, None] * WIDTH + unit[None, :],
            (row < rows)[:, None] & (unit < WIDTH)[None, :],
            0.0,
        )
        matrix = tl.load(
            weight + token[None, :] * WIDTH + unit[:, None],
            (token < size)[None, :] & (unit < WIDTH)[:, None],
            0.0,
        )
        logits = tl.dot(states, matrix, logits, input_precision=PRECISION)
    logits += tl.load(bias + token, token < size, -float("inf"))[None, :]
    top = tl.maximum(tl.max(logits, 1), -1e30)
    total = top + tl.log(tl.sum(tl.exp(logits - top[:, None]), 1))
    tl.store(totals + row * tl.num_programs(1) + tl.program_id(1), total, row < rows)


@triton.jit
def _drawn(logits, uniform, COUNT: tl.constexpr):
    """An index in proportion to exp(logits). Whatever the rounding, it is one whose share is not zero."""
    masses = tl.exp(logits - tl.max(logits))
    below = tl.cumsum(masses, 0) - masses
    return tl.max(tl.where((masses > 0) & (below <= uniform * tl.sum(masses)), tl.arange(0, COUNT), 0))


@triton.jit
def _pick(
    hidden, weight, bias, totals, uniform, previous, tokens, size, groups, WIDTH: tl.constexpr,
    GROUPS: tl.constexpr, GROUP: tl.constexpr, DEPTH: tl.constexpr, ENDS: tl.constexpr,
):  # fmt: skip
    """Choose one row's group, compute that group's logits again, and choose within it."""
    row = tl.program_id(0).to(tl.int64)
    each = tl.arange(0, GROUPS)
    group = _drawn(
        tl.load(totals + row * groups + each, each < groups, -float("inf")),
        tl.load(uniform + 2 * row),
        GROUPS,
    )
    token = group * GROUP + tl.arange(0, GROUP)
    products = tl.zeros((GROUP, DEPTH), tl.float32)
    for start in range(0, WIDTH, DEPTH):
        unit = start + tl.arange(0, DEPTH)
        matrix = tl.load(
            weight + token[:, None] * WIDTH + unit[None, :],
            (token < size)[:, None] & (unit < WIDTH)[None, :],
            0.0,
        )
        products += matrix * tl.load(hidden + row * WIDTH + unit, unit < WIDTH, 0.0)[None, :]
    logits = tl.sum(products, 1) + tl.load(bias + token, token < size, -float("inf"))
    chosen = group * GROUP + _drawn(logits, tl.load(uniform + 2 * row + 1), GROUP)
    if ENDS:
        before = tl.load(previous + row)
        chosen = tl.where((before == 0) | (before == size), size, chosen)
    tl.store(tokens + row, chosen)


def draw(hidden: Tensor, weight: Tensor, bias: Tensor, previous: Tensor | None) -> Tensor:
    hidden, weight = hidden.contiguous(), weight.contiguous()
    (rows, width), size = hidden.shape, len(weight)
    groups, depth = triton.cdiv(size, GROUP), tile(width, 32)
    totals = hidden.new_empty(rows, groups)
    tokens = torch.empty(rows, dtype=torch.long, device=hidden.device)
    _group_totals[(triton.cdiv(rows, 64), groups)](
        hidden, weight, bias, totals, rows, size, width, 64, GROUP, depth, dot_precision()
    )
    _pick[(rows,)](
        hidden, weight, bias, totals, torch.rand(rows, 2, device=hidden.device),
        tokens if previous is None else previous.contiguous(), tokens, size, groups, width,
        tile(groups), GROUP, depth, previous is not None, num_warps=1 if rows > 1024 else 2,
    )  # fmt: skip
    return tokens
