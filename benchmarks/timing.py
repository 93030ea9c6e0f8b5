"""How every job is timed, ours and the peer's."""

from collections.abc import Callable
from statistics import median
from time import perf_counter

import torch


def seconds(job: Callable[[], object], device: torch.device, patience: float = 1.0) -> float:
    """The median of up to nine timings, as many as fit in `patience` seconds. The caller warms the job up."""
    timings: list[float] = []
    while len(timings) < 9 and sum(timings) < patience:
        _wait(device)
        began = perf_counter()
        job()
        _wait(device)
        timings.append(perf_counter() - began)
    return median(timings)


def _wait(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
