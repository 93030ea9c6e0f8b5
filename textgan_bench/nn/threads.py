"""The same number of CPU threads on every machine, since it decides the order of torch's sums."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

CPU_THREADS = 2


@contextmanager
def fixed_threads() -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(CPU_THREADS)
    try:
        yield
    finally:
        torch.set_num_threads(before)
