"""Autoregressive sampling, and Monte Carlo rollouts from every prefix of a batch."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.output import Softmax
from textgan_bench.nn.recurrent import State
from textgan_bench.nn.tokens import trimmed

CPU_STATE_BYTES = 2**26  # the most state that rollouts hold at once
GPU_STATE_BYTES = 2**28
GPU_ROOM = 10  # the memory that a decoding step needs, as a multiple of its state


class Decoder(nn.Module):
    """An autoregressive network. A subclass defines `advance` and `output`, and inherits sampling."""

    vocabulary: Vocabulary
    output: Softmax

    def advance(self, previous: Tensor, state: State, time: int) -> tuple[Tensor, State]:
        """Read (rows,) tokens; return what `output` needs for position `time`, and the next state.

        Rows are dropped and repeated between calls, so all that belongs to a row must be in its state.
        """
        raise NotImplementedError

    def generate(self, state: State, temperature: float = 1.0) -> Tensor:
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
        # For the rows being sampled: their place in `sentences`, their last token, and their state.
        active: State = ()
        for time in range(length):
            if time in prefixes:
                first = prefixes.index(time) * count * batch
                sentences[first : first + count * batch, time:] = vocabulary.pad
                places = torch.arange(first, first + count * batch, device=tokens.device)
                joining = (
                    places,
                    *(torch.cat([part] * count) if count > 1 else part for part in (read, *state)),
                )
                active = tuple(map(torch.cat, zip(active, joining, strict=True))) if active else joining
            if time < prefixes[-1]:
                state, read = self.advance(read, state, time)[1], tokens[:, time]
            if active and drop_finished:
                alive = self._unfinished(active[1]).nonzero()[:, 0]
                active = tuple(part.index_select(0, alive) for part in active) if len(alive) else ()
            if active:
                places, previous = active[:2]
                hidden, advanced = self.advance(previous, active[2:], time)
                drawn = self.output.sample(hidden, temperature, after=None if drop_finished else previous)
                sentences[:, time].index_copy_(0, places, drawn)
                active = (places, drawn, *advanced)
        return sentences.view(len(prefixes), count, batch, length)

    def rollout_values(
        self, state: State, tokens: Tensor, count: int, score: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """(batch, time): the mean `score` of `count` completions after each token.

        From a sentence's last token on, that is exactly its own score. `score` maps (n, time) to (n,).
        """
        return rollout_scores(self, state, tokens, count, score).mean(1).T

    def _unfinished(self, previous: Tensor) -> Tensor:
        return (previous != self.vocabulary.end) & (previous != self.vocabulary.pad)


@torch.no_grad()
def rollout_scores(
    decoder: Decoder,
    state: State,
    tokens: Tensor,
    count: int,
    score: Callable[[Tensor], Tensor],
    every: int = 1,
) -> Tensor:
    """(prefixes, count, batch, ...): `score` of `count` completions after each `every` tokens.

    The last prefix is the whole sentence, and one that has ended is its own completion. `score` maps any
    number of sentences, (n, time), to (n, ...).
    """
    own = score(tokens)
    scores = own.expand(len(range(0, tokens.shape[1], every)), count, *own.shape).clone()
    prefixes = range(every, trimmed(tokens, decoder.vocabulary).shape[1], every)
    if not prefixes:
        return scores
    state_bytes = len(prefixes) * sum(part.nbytes for part in state)
    at_once = max(1, (GPU_STATE_BYTES if tokens.is_cuda else CPU_STATE_BYTES) // state_bytes)
    if tokens.is_cuda:
        # The batch grows at each step, and a graph can neither reuse a smaller block nor give it back. So the
        # allocator gets one large block to cut them all from.
        tokens.new_empty(GPU_ROOM * state_bytes * min(at_once, count), dtype=torch.uint8)
    for group in scores[: len(prefixes)].split(at_once, 1):
        completions = decoder.complete(state, tokens, prefixes, group.shape[1])
        if fixed_shapes(tokens):
            group.copy_(score(completions.flatten(0, 2)).view_as(group))
        elif (is_new := (completions != tokens).any(-1)).any():
            group[is_new] = score(completions[is_new])
    return scores
