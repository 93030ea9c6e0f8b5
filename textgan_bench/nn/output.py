"""The softmax over the vocabulary, where a text generator spends nearly all its time."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.fast import examples
from textgan_bench.nn.fast.operation import operation
from textgan_bench.nn.layers import linear

MOST_LOGITS = 100_000_000  # held at a time where no gradient keeps them

# These take (rows, width) states and the layer's matrix and bias. Padding is the first id beyond the layer.


@operation(examples.token_log_prob, cpu="logits:BLOCKED.log_prob", triton="kernels.softmax:FUSED.log_prob")
def token_log_prob(hidden: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor, /) -> Tensor:
    """log π(token) for each row, and zero for padding."""
    size, rows = len(weight), MOST_LOGITS // len(weight)
    parts = [
        functional.cross_entropy(
            functional.linear(states, weight, bias), ids, reduction="none", ignore_index=size
        )
        for states, ids in zip(hidden.split(rows), tokens.split(rows), strict=True)
    ]
    return -torch.cat(parts)


@operation(examples.weighted_nll, cpu="logits:BLOCKED.nll", triton="kernels.softmax:FUSED.nll")
def weighted_nll(hidden: Tensor, weight: Tensor, bias: Tensor, tokens: Tensor, shares: Tensor, /) -> Tensor:
    """−Σ shares · log π(token). The shares are constants, and zero for padding."""
    return -token_log_prob.plain(hidden, weight, bias, tokens) @ shares


@operation(
    examples.weighted_divergence, cpu="logits:BLOCKED.divergence", triton="kernels.softmax:FUSED.divergence"
)
def weighted_divergence(
    hidden: Tensor,
    weight: Tensor,
    bias: Tensor,
    other_hidden: Tensor,
    other_weight: Tensor,
    other_bias: Tensor,
    shares: Tensor,
    /,
) -> Tensor:
    """Σ shares · KL(π ‖ other). The shares and the other distribution are constants."""
    own = functional.linear(hidden, weight, bias).log_softmax(1)
    other = functional.linear(other_hidden, other_weight, other_bias).log_softmax(1).detach()
    return (own.exp() * (own - other)).sum(1) @ shares


@operation(examples.draw_tokens, random=True, cpu="logits:draw", triton="kernels.softmax:draw")
def draw_tokens(hidden: Tensor, weight: Tensor, bias: Tensor, previous: Tensor | None, /) -> Tensor:
    """A token from π for each row, or padding where the `previous` token is the end (id 0) or padding."""
    size, parts = len(weight), []
    for states in hidden.split(MOST_LOGITS // size):
        totals = functional.linear(states, weight, bias).softmax(1).cumsum(1)
        parts.append(torch.searchsorted(totals, (1 - torch.rand_like(totals[:, :1])) * totals[:, -1:]))
    # Weights that have gone NaN must still give valid ids, so that the run fails on its loss instead.
    tokens = torch.cat(parts)[:, 0].clamp(max=size - 1)
    return tokens if previous is None else torch.where((previous == 0) | (previous == size), size, tokens)


class Softmax(nn.Linear):
    """An output layer. Calling it gives logits; the losses and sampling below need not store them.

    They take states (..., width) with tokens (...), and leave out every position that holds the pad symbol.
    Pass `weight` to tie the layer to an embedding, of which it uses the first `vocabulary.size` rows.
    """

    def __init__(self, width: int, vocabulary: Vocabulary, weight: nn.Parameter | None = None) -> None:
        super().__init__(width, vocabulary.size)
        self.vocabulary = vocabulary
        if weight is not None:
            self.weight = weight

    def forward(self, hidden: Tensor) -> Tensor:
        return linear(hidden, *self.weights())

    def weights(self, temperature: float = 1.0) -> tuple[Tensor, Tensor]:
        """The matrix and bias whose logits are the layer's at this temperature."""
        size = self.vocabulary.size
        weight = self.weight if len(self.weight) == size else self.weight[:size]
        return (weight, self.bias) if temperature == 1 else (weight / temperature, self.bias / temperature)

    def log_prob(self, hidden: Tensor, tokens: Tensor, temperature: float = 1.0) -> Tensor:
        """log π(token), zero at padding."""
        rows = self._real_rows(tokens)
        values = token_log_prob(
            _flat(hidden, rows), *self.weights(temperature), _flat(tokens[..., None], rows)[:, 0]
        )
        if rows is not None:
            values = values.new_zeros(tokens.numel()).index_copy(0, rows, values)
        return values.view(tokens.shape)

    def nll(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """The mean of -log π(token), as a training loss. A score needs `log_prob`, which never underflows."""
        rows, shares = self._shares(tokens, hidden.dtype)
        return weighted_nll(
            _flat(hidden, rows), *self.weights(), _flat(tokens[..., None], rows)[:, 0], shares
        )

    def divergence(self, hidden: Tensor, other: Softmax, other_hidden: Tensor, tokens: Tensor) -> Tensor:
        """The mean of KL(this ‖ other) over the whole vocabulary, as a loss. `other` is a constant."""
        rows, shares = self._shares(tokens, hidden.dtype)
        target = _flat(other_hidden, rows), *other.weights()
        return weighted_divergence(_flat(hidden, rows), *self.weights(), *target, shares)

    @torch.no_grad()
    def sample(self, hidden: Tensor, temperature: float = 1.0, after: Tensor | None = None) -> Tensor:
        """(rows, width) -> (rows,) ids. Given the tokens before, sentences that have ended get padding."""
        return draw_tokens(hidden, *self.weights(temperature), after if self.vocabulary.has_end else None)

    def _real_rows(self, tokens: Tensor) -> Tensor | None:
        """The flat positions to compute, or None for all."""
        if fixed_shapes(tokens) or not self.vocabulary.has_end:
            return None
        return (tokens.flatten() != self.vocabulary.pad).nonzero()[:, 0]

    def _shares(self, tokens: Tensor, dtype: torch.dtype) -> tuple[Tensor | None, Tensor]:
        """The positions to compute, and each one's weight in a mean over real tokens."""
        rows = self._real_rows(tokens)
        real = _flat(tokens[..., None], rows)[:, 0] != self.vocabulary.pad
        return rows, real / real.sum(dtype=dtype).clamp(min=1)


def _flat(values: Tensor, rows: Tensor | None) -> Tensor:
    values = values.reshape(-1, values.shape[-1])
    return values if rows is None else values.index_select(0, rows)
