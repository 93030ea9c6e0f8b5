"""The output layer's arithmetic, a block of rows at a time.

A batch's logits are far larger than a CPU's cache, and autograd would keep and copy them several times. Here
each block is turned into its own gradient in place, and used up at once.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from textgan_bench.nn import kernels
from textgan_bench.nn.device import has_kernels
from textgan_bench.nn.products import ROW_STEP, product, suits_onednn

# (a block's logits, its rows, all rows' weights) -> one value for each row, whose gradient it leaves in place
# of the logits. Only a kernel applies the weights to that.
RowRule = Callable[[Tensor, slice, Tensor], Tensor]

CPU_BLOCK = 1_300_000  # logits at a time
GPU_BLOCK = 100_000_000


def logit_blocks(hidden: Tensor, weight: Tensor, bias: Tensor) -> Iterator[tuple[Tensor, slice]]:
    """The logits of (rows, width) states, each block with its rows."""
    size = GPU_BLOCK // len(weight) if hidden.is_cuda else max(CPU_BLOCK // len(weight), 2 * weight.shape[1])
    size = max(ROW_STEP, size - size % ROW_STEP)
    round_rows = len(hidden) if hidden.is_cuda else len(hidden) - len(hidden) % ROW_STEP
    for start, stop in pairwise(sorted({*range(0, round_rows, size), round_rows, len(hidden)})):
        yield _logits(hidden[start:stop], weight, bias), slice(start, stop)


def _logits(hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return product(hidden, weight, bias, suits_onednn(hidden, weight))


def _joined(parts: list[Tensor], like: Tensor) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts) if parts else like.new_zeros(0)


def _sweep(
    hidden: Tensor, weight: Tensor, bias: Tensor, rule: RowRule, weights: Tensor
) -> tuple[Tensor, list[Tensor]]:
    """Each row's value under `rule`, and the three tensors' gradients of Σ weights · values."""
    if not len(hidden):
        return hidden.new_zeros(0), [torch.zeros_like(tensor) for tensor in (hidden, weight, bias)]
    fused = has_kernels(hidden)
    # Short of a kernel, each pass over the logits is dear. So the weights go on the narrow factors, and a
    # column of ones makes the bias's gradient part of the matrix's.
    inputs = hidden if fused else pad(hidden, (0, 1), value=1.0).mul_(weights[:, None])
    values, d_hidden = [], []
    totals: list[Tensor] = []
    for logits, rows in logit_blocks(hidden, weight, bias):
        values.append(rule(logits, rows, weights))
        onednn = suits_onednn(hidden[rows], weight)
        d_hidden.append(product(logits, weight.T, None, onednn))
        # Transposed, the product needs no copy of the logits.
        parts = (
            [logits.T @ inputs[rows], logits.sum(0)]
            if fused
            else [product(inputs[rows].T, logits.T, None, onednn)]
        )
        totals = [total.add_(part) for total, part in zip(totals, parts, strict=True)] if totals else parts
    if fused:
        return _joined(values, hidden), [_joined(d_hidden, hidden), *totals]
    d_layer = [totals[0][:-1].T.contiguous(), totals[0][-1]]
    return _joined(values, hidden), [_joined(d_hidden, hidden).mul_(weights[:, None]), *d_layer]


def _picked(logits: Tensor, tokens: Tensor) -> Tensor:
    """log softmax(logits)[token] in each row, left in place of the logits; zero for ids beyond them."""
    if has_kernels(logits):
        return -kernels.softmax.surprise(logits, tokens, None)
    size = logits.shape[1]
    picked = torch.log_softmax(logits, 1, out=logits).gather(1, tokens.clamp(max=size - 1)[:, None])
    return torch.where(tokens < size, picked[:, 0], 0)


def surprise_rule(tokens: Tensor) -> RowRule:
    """-log π(token), whose gradient is π - onehot(token). Padding needs a weight of zero.

    The gradient is always exact. The value may stop at 87 nats, where π underflows in float32.
    """

    def rule(logits: Tensor, rows: slice, weights: Tensor) -> Tensor:
        if has_kernels(logits):
            return kernels.softmax.surprise(logits, tokens[rows], weights[rows])
        index = tokens[rows, None].clamp(max=logits.shape[1] - 1)
        chance = torch.softmax(logits, 1, out=logits).gather(1, index)
        logits.scatter_(1, index, chance - 1)
        return chance[:, 0].clamp_(min=torch.finfo(chance.dtype).tiny).log_().neg_()

    return rule


def divergence_rule(other: tuple[Tensor, Tensor, Tensor]) -> RowRule:
    """KL(π ‖ m), whose gradient is π ⊙ (log(π / m) - KL). `other` is m's states, weight and bias."""
    hidden, weight, bias = other

    def rule(logits: Tensor, rows: slice, weights: Tensor) -> Tensor:
        log_m = _logits(hidden[rows], weight, bias)
        if has_kernels(logits):
            return kernels.softmax.divergence(logits, log_m, weights[rows])
        torch.log_softmax(log_m, 1, out=log_m)
        terms = torch.sub(torch.log_softmax(logits, 1, out=logits), log_m, out=log_m)
        terms.mul_(logits.exp_())
        divergence = terms.sum(1)
        torch.addcmul(terms, logits, divergence[:, None], value=-1, out=logits)
        return divergence

    return rule


class LogProb(torch.autograd.Function):
    """log π(token) for each row. The backward pass computes the logits again rather than store them."""

    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor) -> Tensor:
        ctx.save_for_backward(hidden, weight, bias, tokens)
        blocks = logit_blocks(hidden, weight, bias)
        return _joined([_picked(logits, tokens[rows]) for logits, rows in blocks], hidden)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        hidden, weight, bias, tokens = ctx.saved_tensors
        weights = torch.where(tokens < len(weight), -upstream, 0)
        return *_sweep(hidden, weight, bias, surprise_rule(tokens), weights)[1], None


class WeightedSum(torch.autograd.Function):
    """Σ weights · rule(logits). The weights are known in advance, so one sweep gives the gradients too."""

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, rule: RowRule, weights: Tensor
    ) -> Tensor:
        values, ctx.gradients = _sweep(hidden, weight, bias, rule, weights)
        return values @ weights

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        return *torch._foreach_mul(ctx.gradients, upstream), None, None


def _drawn(masses: Tensor, uniform: Tensor) -> Tensor:
    """An index for each row in proportion to `masses`. With `uniform` in (0, 1] no empty one is drawn."""
    running = masses.cumsum(1)
    return torch.searchsorted(running, uniform * running[:, -1:]).clamp_(max=masses.shape[1] - 1)


def draw(hidden: Tensor, weight: Tensor, bias: Tensor, previous: Tensor | None = None) -> Tensor:
    """One token for each row: first a group of tokens, then one within it, as running sums are slow.

    A row whose `previous` token is the end (id 0) or padding (the first id beyond the layer) gets padding.
    """
    if has_kernels(hidden):
        return kernels.softmax.draw(hidden, weight, bias, previous)
    size = len(weight)
    group = 1 << size.bit_length() // 2
    weight, bias = pad(weight, (0, 0, 0, -size % group)), pad(bias, (0, -size % group), value=-torch.inf)
    uniform = 1 - torch.rand(2, len(hidden), 1, dtype=hidden.dtype, device=hidden.device)
    tokens = torch.empty(len(hidden), 1, dtype=torch.long, device=hidden.device)
    for logits, rows in logit_blocks(hidden, weight, bias):
        groups = torch.softmax(logits, 1, out=logits).view(len(logits), -1, group)
        chosen = _drawn(groups.sum(2), uniform[0, rows])
        members = groups.gather(1, chosen[:, :, None].expand(-1, 1, group))[:, 0]
        torch.add(_drawn(members, uniform[1, rows]), chosen, alpha=group, out=tokens[rows])
    # Weights that have gone NaN must still give valid ids, so that the run fails on its loss instead.
    tokens = tokens[:, 0].clamp_(max=size - 1)
    return tokens if previous is None else torch.where((previous == 0) | (previous == size), size, tokens)
