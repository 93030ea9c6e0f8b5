"""The two ways in which the shared code runs.

A CUDA graph needs every shape fixed and no value read back. A CPU instead gains by skipping padding and
finished sentences. Both give the same distributions and gradients.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from torch import Tensor

_forced = ContextVar("fixed_shapes", default=False)


def fixed_shapes(tensor: Tensor) -> bool:
    """Whether work on this tensor must keep to shapes that do not depend on its values."""
    return tensor.is_cuda or _forced.get()


@contextmanager
def as_on_gpu() -> Iterator[None]:
    """Keep shapes fixed on a CPU too, so that a step can be checked for capture without a GPU."""
    token = _forced.set(True)
    try:
        yield
    finally:
        _forced.reset(token)
