"""Random streams that follow from a seed and a name alone."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from typing import Any

import numpy as np
import torch

from textgan_bench.nn.device import seeded


def random_state(device: torch.device) -> dict[str, Any]:
    """The state of every global generator that a method might use."""
    _, keys, *rest = np.random.get_state(legacy=True)
    state = {
        "python": random.getstate(),
        "numpy": (np.asarray(keys).tolist(), *rest),
        "cpu": torch.get_rng_state(),
    }
    return state | ({"cuda": torch.cuda.get_rng_state(device)} if device.type == "cuda" else {})


def set_random_state(state: dict[str, Any], device: torch.device) -> None:
    random.setstate(state["python"])
    keys, position, has_gauss, gauss = state["numpy"]
    np.random.set_state(("MT19937", keys, position, has_gauss, gauss))
    torch.set_rng_state(state["cpu"])
    if device.type == "cuda":
        torch.cuda.set_rng_state(state["cuda"], device)


@contextmanager
def random_stream(seed: int, name: str, device: torch.device) -> Iterator[None]:
    """Seed every global generator from the seed and the name, and restore them afterwards."""
    before = random_state(device)
    number = int.from_bytes(sha256(f"{seed}/{name}".encode()).digest()[:4])
    random.seed(number)
    np.random.seed(number)
    try:
        with seeded(number, device):
            yield
    finally:
        set_random_state(before, device)
