"""Writing sentences token by token, from nothing or from every prefix of a batch."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from textgan_bench.core.text import Vocabulary
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import State

CPU_STATE_BYTES = 2**26  # the most state that rollouts hold at once
GPU_STATE_BYTES = 2**30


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
        drop_finished = vocabulary.is_text and not fixed_shapes(tokens)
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

    @torch.no_grad()
    def rollout_values(
        self, state: State, tokens: Tensor, count: int, score: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """(batch, time): the mean `score` of `count` completions after each token.

        From a sentence's last token on, that is exactly its own score. `score` maps (n, time) to (n,).
        """
        batch, length = tokens.shape
        own = score(tokens)
        is_open = self._unfinished(tokens).T  # (time, batch)
        open_steps = length - 1 if fixed_shapes(tokens) else min(length - 1, int(is_open.any(1).sum()))
        values = own.repeat(length, 1)
        if not open_steps:
            return values.T
        state_bytes = open_steps * sum(part.nbytes for part in state)
        at_once = max(1, (GPU_STATE_BYTES if tokens.is_cuda else CPU_STATE_BYTES) // state_bytes)
        totals = own.new_zeros(open_steps, batch)
        for done in range(0, count, at_once):
            completions = self.complete(state, tokens, range(1, open_steps + 1), min(at_once, count - done))
            if fixed_shapes(tokens):
                totals += score(completions.flatten(0, 2)).view(open_steps, -1, batch).sum(1)
            else:
                wanted = completions.transpose(1, 2)[is_open[:open_steps]]  # (open prefixes, count, time)
                totals[is_open[:open_steps]] += score(wanted.flatten(0, 1)).view(len(wanted), -1).sum(1)
        values[:open_steps] = torch.where(is_open[:open_steps], totals / count, own)
        return values.T

    def _unfinished(self, previous: Tensor) -> Tensor:
        if self.vocabulary.end is None:
            return torch.ones_like(previous, dtype=torch.bool)
        return (previous != self.vocabulary.end) & (previous != self.vocabulary.pad)
