"""The likelihood of a sentence that any one of several models may have written."""

import torch
from torch import Tensor


def mixed_log_prob(log_probs: Tensor, shares: Tensor, real: Tensor) -> Tensor:
    """(models, batch, time) -> (batch, time), whose sum over time is log Σ_k shares[k] p_k(sentence).

    The model is chosen once for each sentence, so a token's score is the step between two prefixes' scores.
    """
    prefixes = (log_probs.cumsum(2) + shares.log()[:, None, None]).logsumexp(0)
    return torch.where(real, prefixes.diff(dim=1, prepend=torch.zeros_like(prefixes[:, :1])), 0)
