"""The two ways in which the shared code runs.

A CUDA graph needs every shape fixed and no value read back. A CPU instead gains by skipping padding and
finished sentences. Both give the same distributions and gradients.
"""

import os
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from shutil import which

import torch
from torch import Tensor

from textgan_bench.core.errors import InputError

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


def has_kernels(tensor: Tensor) -> bool:
    """Whether the Triton kernels can take this tensor. Plain torch serves every other case."""
    return (
        tensor.is_cuda
        and tensor.dtype == torch.float32
        and tensor.numel() > 0
        and _triton_runs(tensor.device)
    )


@cache
def _triton_runs(device: torch.device) -> bool:
    """Triton builds its launchers with a C compiler, and supports Ampere and later GPUs."""
    headers = Path(sysconfig.get_path("include"), "Python.h")
    can_build = bool(which(os.environ.get("CC", "gcc")) or which("clang")) and headers.exists()
    return (
        can_build and find_spec("triton") is not None and torch.cuda.get_device_capability(device) >= (8, 0)
    )


@contextmanager
def training_precision() -> Iterator[None]:
    """Matrix products on a GPU in TF32, with float32 sums. Evaluation does not ask for it."""
    before = torch.backends.cuda.matmul.allow_tf32
    torch.backends.cuda.matmul.allow_tf32 = True
    try:
        yield
    finally:
        torch.backends.cuda.matmul.allow_tf32 = before


def choose_device(name: str | None) -> torch.device:
    name = (name or ("cuda" if torch.cuda.is_available() else "cpu")).lower()
    kind, _, number = name.partition(":")
    if name != "cpu" and not (kind == "cuda" and (name == kind or number.isdigit())):
        raise InputError(f"Unknown device {name!r}. Choose cpu, cuda or cuda:N.")
    if kind == "cuda" and int(number or 0) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"The device {name} is not there: torch {torch.__version__} sees {count or 'no'} GPUs."
        )
    return torch.device(kind, int(number or 0)) if kind == "cuda" else torch.device("cpu")
