"""A convolutional discriminator's features of every prefix of a sentence, computed in one pass."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from textgan_bench.nn.discriminator import SentenceFeatures
from textgan_bench.nn.recurrent import State


class PrefixFeatures:
    """`SentenceFeatures` of the first t tokens, with no gradient.

    Until a prefix fills a filter, the filter's score is that of its one partial window. From then on it
    is a running maximum, to which each token adds one window.
    """

    def __init__(self, network: SentenceFeatures) -> None:
        self.network, self.size = network, network.size
        self.widths = [width for width, _ in network.convolutions.filters]
        self.counts = [count for _, count in network.convolutions.filters]

    @torch.no_grad()
    def read(self, tokens: Tensor) -> Tensor:
        """(batch, time + 1, size): from the empty prefix to the whole sentence, which padding repeats."""
        time, inputs = tokens.shape[1], self.network.embedding(tokens)
        embedding = inputs.shape[2]
        scores = []
        for width, matrix in zip(self.widths, self.network.convolutions.matrices(), strict=True):
            unfilled = min(width - 1, time)
            columns = matrix.unflatten(1, (width, embedding))[:, :unfilled]
            parts = [torch.einsum("bte,cte->btc", inputs[:, :unfilled], columns).cumsum(1)]
            if width <= time:
                windows = inputs.flatten(1).unfold(1, width * embedding, embedding).contiguous()
                parts.append((windows @ matrix.T).cummax(1).values)
            scores.append(torch.cat(parts, 1))
        maxima = pad(torch.cat(scores, 2), (0, 0, 1, 0))
        if self.network.vocabulary.has_end:
            maxima = repeated_after(maxima, (tokens != self.network.vocabulary.pad).sum(1))
        return self._features(maxima)

    def initial(self, n: int) -> State:
        """The latest tokens, and each filter's score."""
        bias = self.network.convolutions.bias
        return bias.new_zeros(n, max(self.widths), dtype=torch.long), bias.new_zeros(n, self.size)

    @torch.no_grad()
    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        latest, maxima = state
        if time:  # the start symbol is no part of a sentence
            latest = torch.cat([latest[:, 1:], previous[:, None]], 1)
            inputs = self.network.embedding(latest[:, -time:]).flatten(1)
            windows = [
                inputs[:, -matrix.shape[1] :] @ matrix[:, : inputs.shape[1]].T
                for matrix in self.network.convolutions.matrices()
            ]
            filters = zip(self.widths, maxima.split(self.counts, 1), windows, strict=True)
            earlier = [best if width < time else window for width, best, window in filters]
            maxima = torch.maximum(torch.cat(earlier, 1), torch.cat(windows, 1))
        return self._features(maxima), (latest, maxima)

    def _features(self, maxima: Tensor) -> Tensor:
        return self.network.highway((maxima + self.network.convolutions.bias).relu_())


def repeated_after(values: Tensor, last: Tensor) -> Tensor:
    """(batch, time, ...) in which each row keeps its value at position `last` from there on."""
    batch, time = values.shape[:2]
    rows, places = torch.arange(batch, device=last.device), torch.arange(time, device=last.device)
    return values[rows[:, None], places.minimum(last[:, None])]
