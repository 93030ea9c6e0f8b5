"""Reading and restoring, in place, what a method hands to `run.keep`."""

from typing import Any

import torch


def state_of(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value
    if hasattr(value, "state_dict"):
        return value.state_dict()
    if isinstance(value, dict):
        return {name: state_of(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [state_of(item) for item in value]
    raise TypeError(
        f"run.keep cannot restore a {type(value).__name__}: give it a tensor, something with state_dict and "
        "load_state_dict, or a list or dict of these."
    )


@torch.no_grad()
def restore(value: Any, state: Any) -> None:
    if isinstance(value, torch.Tensor):
        value.copy_(state)
    elif hasattr(value, "state_dict"):
        value.load_state_dict(state)
    elif isinstance(value, dict):
        for name, item in value.items():
            restore(item, state[name])
    else:
        for item, saved in zip(value, state, strict=True):
            restore(item, saved)
