"""Writing sentences token by token, from nothing or from every prefix of a batch."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.completions import judged_completions
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import State


class Decoder(nn.Module):
    """A network that writes from left to right. It gives `advance` and `output`, and gains the rest."""

    vocabulary: Vocabulary
    output: Softmax

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        """Read (rows,) tokens; return what `output` needs for position `time`, and the next state.

        Rows are dropped and repeated between calls, so all that belongs to a row must be in its state.
        """
        raise NotImplementedError

    def write(self, state: State, temperature: float = 1.0) -> Tensor:
        """(rows, max_length) sentences, one from each row of the first state."""
        shape = (len(state[0]), self.vocabulary.max_length)
        nothing = torch.full(shape, self.vocabulary.pad, device=state[0].device)
        return self.complete(state, nothing, [0], 1, temperature)[0, 0]

    @torch.no_grad()
    def complete(
        self, state: State, tokens: Tensor, prefixes: Sequence[int], count: int, temperature: float = 1.0
    ) -> Tensor:
        """(prefixes, count, batch, time): `count` completions of the first p tokens, for each rising p.

        All run in one batch, which a prefix's rows join with its cached state at the step where it ends.
        A prefix that holds the end token is its own completion.
        """
        vocabulary, (batch, length) = self.vocabulary, tokens.shape
        sentences = tokens.repeat(len(prefixes) * count, 1)
        drop_finished = vocabulary.has_end and not fixed_shapes(tokens)
        read = tokens.new_full((batch,), vocabulary.start)
        # For the rows being written: their place in `sentences`, their last token, and their state.
        writing: State = ()
        for time in range(length):
            if time in prefixes:
                first = prefixes.index(time) * count * batch
                sentences[first : first + count * batch, time:] = vocabulary.pad
                places = torch.arange(first, first + count * batch, device=tokens.device)
                joining = (
                    places,
                    *(torch.cat([part] * count) if count > 1 else part for part in (read, *state)),
                )
                writing = tuple(map(torch.cat, zip(writing, joining, strict=True))) if writing else joining
            if time < prefixes[-1]:
                state, read = self.advance(read, state, time)[1], tokens[:, time]
            if writing and drop_finished:
                alive = self._unfinished(writing[1]).nonzero()[:, 0]
                writing = tuple(part.index_select(0, alive) for part in writing) if len(alive) else ()
            if writing:
                places, previous = writing[:2]
                hidden, advanced = self.advance(previous, writing[2:], time)
                drawn = self.output.sample(hidden, temperature, after=None if drop_finished else previous)
                sentences[:, time].index_copy_(0, places, drawn)
                writing = (places, drawn, *advanced)
        return sentences.view(len(prefixes), count, batch, length)

    def rollout_values(
        self, state: State, tokens: Tensor, count: int, score: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """(batch, time): the mean `score` of `count` completions after each token.

        From a sentence's last token on, that is exactly its own score. `score` maps (n, time) to (n,).
        """
        return judged_completions(self, state, tokens, count, score).mean(1).T

    def _unfinished(self, previous: Tensor) -> Tensor:
        return (previous != self.vocabulary.end) & (previous != self.vocabulary.pad)
