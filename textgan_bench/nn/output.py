"""The softmax over the vocabulary, where a text generator spends nearly all its time."""

import torch
from torch import Tensor, nn

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.logits import LogProb, WeightedSum, divergence_rule, draw, surprise_rule
from textgan_bench.nn.products import linear


class Softmax(nn.Linear):
    """An output layer. Calling it gives plain logits; its other methods are far faster.

    They take states (..., width) with tokens (...), and leave out every position that holds the pad symbol.
    Pass `weight` to tie the layer to an embedding, of which it uses the rows that can be written.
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
        values = LogProb.apply(
            _flat(hidden, rows), *self.weights(temperature), _flat(tokens[..., None], rows)[:, 0]
        )
        if rows is not None:
            values = values.new_zeros(tokens.numel()).index_copy(0, rows, values)
        return values.view(tokens.shape)

    def nll(self, hidden: Tensor, tokens: Tensor) -> Tensor:
        """The mean of -log π(token), as a training loss. A score needs `log_prob`, which never underflows."""
        rows, shares = self._shares(tokens, hidden.dtype)
        rule = surprise_rule(_flat(tokens[..., None], rows)[:, 0])
        return WeightedSum.apply(_flat(hidden, rows), *self.weights(), rule, shares)

    def divergence(self, hidden: Tensor, other: Softmax, other_hidden: Tensor, tokens: Tensor) -> Tensor:
        """The mean of KL(this ‖ other) over the whole vocabulary, as a loss. `other` is a constant."""
        rows, shares = self._shares(tokens, hidden.dtype)
        rule = divergence_rule((_flat(other_hidden, rows), *other.weights()))
        return WeightedSum.apply(_flat(hidden, rows), *self.weights(), rule, shares)

    @torch.no_grad()
    def sample(self, hidden: Tensor, temperature: float = 1.0, after: Tensor | None = None) -> Tensor:
        """(rows, width) -> (rows,) ids. Given the tokens before, sentences that have ended get padding."""
        return draw(hidden, *self.weights(temperature), after if self.vocabulary.has_end else None)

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
