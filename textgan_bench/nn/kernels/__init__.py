"""Triton kernels. Each has a plain torch twin in the package above, and is tested against it."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    """A kernel's module loads on first use, since Triton is there only with a GPU build of torch."""
    if name not in ("adam", "classifier", "convolution", "highway", "lstm", "softmax"):
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
