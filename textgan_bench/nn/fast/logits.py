"""The output layer's arithmetic, a block of rows at a time.

A batch's logits are far larger than a CPU's cache, and autograd would keep and copy them several times. Here
each block is turned into its own gradient in place, and used up at once.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from textgan_bench.nn.fast.onednn import ROW_STEP, product, suits_onednn

# (a block's logits, its rows) -> a loss for each row. It overwrites the logits with their gradient.
RowLoss = Callable[[Tensor, slice], Tensor]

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


def joined(parts: list[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts)


class Blocked:
    """The three differentiable operations. The methods after them are the CPU's, and a GPU overrides them."""

    def log_prob(self, hidden: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor) -> Tensor:
        return _LogProb.apply(hidden, weight, bias, tokens, self)

    def nll(self, hidden: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor, shares: Tensor) -> Tensor:
        def loss(logits: Tensor, rows: slice) -> Tensor:
            return self.block_nll(logits, tokens[rows], shares[rows])

        return _WeightedLoss.apply(hidden, weight, bias, loss, shares, self)

    def divergence(self, hidden: Tensor, weight: Tensor, bias: Tensor, *other: Tensor) -> Tensor:
        other_hidden, other_weight, other_bias, shares = other

        def loss(logits: Tensor, rows: slice) -> Tensor:
            return self.block_divergence(
                logits, _logits(other_hidden[rows], other_weight, other_bias), shares[rows]
            )

        return _WeightedLoss.apply(hidden, weight, bias, loss, shares, self)

    def block_log_prob(self, logits: Tensor, tokens: Tensor) -> Tensor:
        size = logits.shape[1]
        picked = torch.log_softmax(logits, 1, out=logits).gather(1, tokens.clamp(max=size - 1)[:, None])
        return torch.where(tokens < size, picked[:, 0], 0)

    def block_nll(self, logits: Tensor, tokens: Tensor, shares: Tensor) -> Tensor:
        """Its gradient, π − onehot(token), is exact. The value stops at 87 nats, where π underflows."""
        index = tokens[:, None].clamp(max=logits.shape[1] - 1)
        chance = torch.softmax(logits, 1, out=logits).gather(1, index)
        logits.scatter_(1, index, chance - 1)
        return chance[:, 0].clamp_(min=torch.finfo(chance.dtype).tiny).log_().neg_()

    def block_divergence(self, logits: Tensor, others: Tensor, shares: Tensor) -> Tensor:
        """KL(π ‖ m), whose gradient is π ⊙ (log(π / m) − KL). `others` are m's logits."""
        torch.log_softmax(others, 1, out=others)
        terms = torch.sub(torch.log_softmax(logits, 1, out=logits), others, out=others)
        terms.mul_(logits.exp_())
        divergence = terms.sum(1)
        torch.addcmul(terms, logits, divergence[:, None], value=-1, out=logits)
        return divergence

    def sweep(
        self, hidden: Tensor, weight: Tensor, bias: Tensor, loss: RowLoss, shares: Tensor
    ) -> list[Tensor]:
        """Each row's loss, then the gradients of Σ shares · losses for the states, matrix and bias."""
        # Each pass over the logits is slow. So the shares multiply the narrow factors instead, and a column
        # of ones makes the bias's gradient part of the matrix's.
        inputs = pad(hidden, (0, 1), value=1.0).mul_(shares[:, None])
        losses, d_hidden, d_layer = [], [], None
        for logits, rows in logit_blocks(hidden, weight, bias):
            losses.append(loss(logits, rows))
            onednn = suits_onednn(hidden[rows], weight)
            d_hidden.append(product(logits, weight.T, None, onednn))
            part = product(inputs[rows].T, logits.T, None, onednn)  # transposed, so as not to copy the logits
            d_layer = part if d_layer is None else d_layer.add_(part)
        assert d_layer is not None
        return [
            joined(losses),
            joined(d_hidden).mul_(shares[:, None]),
            d_layer[:-1].T.contiguous(),
            d_layer[-1],
        ]


BLOCKED = Blocked()


class _LogProb(torch.autograd.Function):
    """The backward pass computes the logits again rather than store them."""

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor, backend: Blocked
    ) -> Tensor:
        ctx.save_for_backward(hidden, weight, bias, tokens)
        ctx.backend, blocks = backend, logit_blocks(hidden, weight, bias)
        return joined([backend.block_log_prob(logits, tokens[rows]) for logits, rows in blocks])

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        hidden, weight, bias, tokens = ctx.saved_tensors
        shares = torch.where(tokens < len(weight), -upstream, 0)

        def loss(logits: Tensor, rows: slice) -> Tensor:
            return ctx.backend.block_nll(logits, tokens[rows], shares[rows])

        return *ctx.backend.sweep(hidden, weight, bias, loss, shares)[1:], None, None


class _WeightedLoss(torch.autograd.Function):
    """Σ shares · losses. The shares are known in advance, so the forward pass gives the gradients too."""

    @staticmethod
    def forward(
        ctx: Any,
        hidden: Tensor,
        weight: Tensor,
        bias: Tensor,
        loss: RowLoss,
        shares: Tensor,
        backend: Blocked,
    ) -> Tensor:
        losses, *ctx.gradients = backend.sweep(hidden, weight, bias, loss, shares)
        return losses @ shares

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        return *torch.foreach.mul(ctx.gradients, upstream), None, None, None


def _drawn(masses: Tensor, uniform: Tensor) -> Tensor:
    """An index for each row in proportion to `masses`. With `uniform` in (0, 1] no empty one is drawn."""
    running = masses.cumsum(1)
    return torch.searchsorted(running, uniform * running[:, -1:]).clamp_(max=masses.shape[1] - 1)


def draw(hidden: Tensor, weight: Tensor, bias: Tensor, previous: Tensor | None) -> Tensor:
    """Draws a group of tokens first and then one within it, since long running sums are slow."""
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
    tokens = tokens[:, 0].clamp_(max=size - 1)
    return tokens if previous is None else torch.where((previous == 0) | (previous == size), size, tokens)
