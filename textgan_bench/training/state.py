"""Reading and restoring, in place, what a method hands to `run.keep`."""

from typing import Any

import torch


def state_of(kept: Any) -> Any:
    if isinstance(kept, torch.Tensor):
        return kept
    if hasattr(kept, "state_dict"):
        return kept.state_dict()
    if isinstance(kept, dict):
        return {name: state_of(item) for name, item in kept.items()}
    if isinstance(kept, list | tuple):
        return [state_of(item) for item in kept]
    raise TypeError(
        f"run.keep cannot restore a {type(kept).__name__}: give it a tensor, something with state_dict and "
        "load_state_dict, or a list or dict of these."
    )


@torch.no_grad()
def restore(kept: Any, state: Any) -> None:
    if isinstance(kept, torch.Tensor):
        kept.copy_(state)
    elif hasattr(kept, "state_dict"):
        kept.load_state_dict(state)
    elif isinstance(kept, dict):
        for name, item in kept.items():
            restore(item, state[name])
    else:
        for item, saved in zip(kept, state, strict=True):
            restore(item, saved)
