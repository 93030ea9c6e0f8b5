"""Monte Carlo rollouts: a judge's verdict on each completion of each prefix."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.recurrent import State
from textgan_bench.nn.tokens import trimmed

if TYPE_CHECKING:
    from textgan_bench.nn.sampling import Decoder

CPU_STATE_BYTES = 2**26  # the most state that rollouts hold at once
GPU_STATE_BYTES = 2**28
GPU_ROOM = 10  # times the state, for all that a step makes of it


@torch.no_grad()
def judged_completions(
    decoder: Decoder,
    state: State,
    tokens: Tensor,
    count: int,
    judge: Callable[[Tensor], Tensor],
    every: int = 1,
) -> Tensor:
    """(prefixes, count, batch, ...): `judge` of `count` completions after each `every` tokens.

    The last prefix is the whole sentence, and one that has ended is its own completion. `judge` maps any
    number of sentences, (n, time), to (n, ...).
    """
    own = judge(tokens)
    verdicts = own.expand(len(range(0, tokens.shape[1], every)), count, *own.shape).clone()
    prefixes = range(every, trimmed(tokens, decoder.vocabulary).shape[1], every)
    if not prefixes:
        return verdicts
    state_bytes = len(prefixes) * sum(part.nbytes for part in state)
    at_once = max(1, (GPU_STATE_BYTES if tokens.is_cuda else CPU_STATE_BYTES) // state_bytes)
    if tokens.is_cuda:
        # The batch grows at each step, and a graph can neither reuse a smaller block nor give it back. So the
        # allocator gets one large block to cut them all from.
        tokens.new_empty(GPU_ROOM * state_bytes * min(at_once, count), dtype=torch.uint8)
    for group in verdicts[: len(prefixes)].split(at_once, 1):
        completions = decoder.complete(state, tokens, prefixes, group.shape[1])
        if fixed_shapes(tokens):
            group.copy_(judge(completions.flatten(0, 2)).view_as(group))
        elif (is_new := (completions != tokens).any(-1)).any():
            group[is_new] = judge(completions[is_new])
    return verdicts
