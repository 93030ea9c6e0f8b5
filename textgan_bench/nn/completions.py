"""Rollouts for methods that compare completions across the batch, or want them after some tokens only."""

from collections.abc import Callable

import torch
from torch import Tensor

from textgan_bench.nn.device import fixed_shapes
from textgan_bench.nn.discriminator import in_batches
from textgan_bench.nn.recurrent import State
from textgan_bench.nn.sampling import Decoder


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

    The last prefix is the whole sentence, and one that has ended is its own completion.
    """
    vocabulary, prefixes = decoder.vocabulary, range(every, tokens.shape[1], every)
    own = judge(tokens)
    verdicts = own.expand(len(prefixes) + 1, count, *own.shape).clone()
    if not prefixes:
        return verdicts
    completions = decoder.complete(state, tokens, prefixes, count)
    if fixed_shapes(tokens):
        verdicts[:-1] = in_batches(judge, completions.flatten(0, 2), vocabulary).view_as(verdicts[:-1])
    elif (is_new := (completions != tokens).any(-1)).any():
        verdicts[:-1][is_new] = in_batches(judge, completions[is_new], vocabulary)
    return verdicts
