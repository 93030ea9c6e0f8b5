"""How every job is timed and reported, ours and the peer's."""

import platform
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


def duration(value: float) -> str:
    for unit, size, below in (("ms", 1e-3, 1), ("s", 1, 120), ("min", 60, 7200)):
        if value < below:
            return f"{value / size:.3g} {unit}"
    return f"{value / 3600:.3g} h"


def machine(device: torch.device) -> str:
    chip = (
        torch.cuda.get_device_name(device)
        if device.type == "cuda"
        else f"{torch.get_num_threads()} CPU threads"
    )
    return f"{chip}, torch {torch.__version__}, Python {platform.python_version()}"
