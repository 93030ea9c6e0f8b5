"""Training time, with the harness's own work left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

import torch

from textgan_bench.training.sharing import waiting


class Clock:
    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._zero = perf_counter()

    def read(self) -> float:
        """The seconds so far, once the GPU has finished its queued work."""
        if self.device.type == "cuda":
            with waiting():
                torch.cuda.current_stream(self.device).synchronize()
        return perf_counter() - self._zero

    def set(self, seconds: float) -> None:
        self._zero += self.read() - seconds

    @contextmanager
    def stopped(self) -> Iterator[float]:
        seconds = self.read()
        yield seconds
        self.set(seconds)
