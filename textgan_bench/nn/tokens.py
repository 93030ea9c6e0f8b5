"""Small operations on (batch, time) ids that are padded after the end token."""

import torch
from torch import Tensor
from torch.nn.functional import pad

from textgan_bench.core.sentences import Vocabulary
from textgan_bench.nn.device import fixed_shapes


def shifted(tokens: Tensor, vocabulary: Vocabulary) -> Tensor:
    """The inputs that predict `tokens`: the start symbol, then all but the last."""
    return pad(tokens[:, :-1], (1, 0), value=vocabulary.start)


def trimmed(tokens: Tensor, vocabulary: Vocabulary) -> Tensor:
    """The batch without its columns of padding alone. It is unchanged where shapes must be fixed."""
    if fixed_shapes(tokens) or not vocabulary.has_end:
        return tokens
    return tokens[:, : max(1, int((tokens != vocabulary.pad).any(0).sum()))]


def widened(values: Tensor, time: int) -> Tensor:
    """(batch, time) scores of a trimmed batch, with zeros for the columns that were dropped."""
    return values if values.shape[1] == time else pad(values, (0, time - values.shape[1]))


def masked_mean(values: Tensor, mask: Tensor, dim: int | None = None) -> Tensor:
    """The mean where `mask` is set, and zero where it is set nowhere."""
    return torch.where(mask, values, 0).sum(dim) / mask.sum(dim).clamp(min=1)
