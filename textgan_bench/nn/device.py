"""Choosing a device, and how the shared code runs on it: fast or plain, in which precision and shapes."""

import logging
import os
import platform
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor

from textgan_bench.core.errors import InputError

log = logging.getLogger(__name__)

_imitating = ContextVar("imitating_gpu", default=False)
_options = {"plain": False, "eager": False}  # for the process, since runs that share a GPU are threads


def choose_device(name: str | None) -> torch.device:
    """The named device. By default, the first GPU that this torch can run on, or else the CPU."""
    if not name:
        for number in range(torch.cuda.device_count() if torch.cuda.is_available() else 0):
            if not (problem := _unsupported(number)):
                return torch.device("cuda", number)
            log.warning("%s It is left out.", problem)
        return torch.device("cpu")
    kind, colon, index = name.lower().partition(":")
    if kind == "cpu" and not colon:
        return torch.device("cpu")
    if kind != "cuda" or (colon and not index.isdecimal()):
        raise InputError(f"Unknown device {name!r}. Choose cpu, cuda or cuda:N.")
    if (number := int(index or 0)) >= (count := torch.cuda.device_count()):
        raise InputError(
            f"The device {name} is not there: torch {torch.__version__} sees {count or 'no'} GPUs."
        )
    if problem := _unsupported(number):
        raise InputError(f"{problem} Install a build of torch that has, or choose the device cpu.")
    return torch.device("cuda", number)


def _unsupported(number: int) -> str:
    """Why torch cannot run on this GPU, or "". Binaries serve one major version, and PTX all later ones."""
    if torch.version.hip or not (builds := torch.cuda.get_arch_list()):
        return ""
    major, minor = torch.cuda.get_device_capability(number)
    for build in builds:  # such as sm_86, sm_90a or compute_120
        kind, _, digits = build.partition("_")
        built = divmod(int(digits.rstrip("af")), 10)
        if built <= (major, minor) and (kind == "compute" or built[0] == major):
            return ""
    gpu = f"cuda:{number} ({torch.cuda.get_device_name(number)}, compute capability {major}.{minor})"
    return f"torch {torch.__version__} has no kernels for {gpu}."


def hardware_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name = torch.cpu.get_capabilities().get("cpu_name") or platform.machine()
    return f"{name} ({torch.backends.cpu.get_cpu_capability()})"


@contextmanager
def running_on(device: torch.device, *, plain: bool = False, eager: bool = False) -> Iterator[None]:
    """The context for a command's work with torch: on this device, and in float32 outside training steps.

    `plain` turns off every fast operation and CUDA graphs, and `eager` only the graphs.
    """
    before = dict(_options)
    _options.update(plain=plain or before["plain"], eager=eager or before["eager"])
    try:
        with current_device(device), precision(tf32=False):
            yield
    finally:
        _options.update(before)


def is_plain() -> bool:
    return _options["plain"] or os.environ.get("TEXTGAN_BENCH_PLAIN", "").lower() not in ("", "0", "false")


def is_eager() -> bool:
    return _options["eager"] or is_plain()


def current_device(device: torch.device) -> AbstractContextManager[Any]:
    """Streams, graphs, seeds and Triton's launches all go to the current GPU, which is 0 until it is set."""
    return torch.cuda.device(device) if device.type == "cuda" else nullcontext()


@contextmanager
def precision(tf32: bool) -> Iterator[None]:
    """Whether cuBLAS and cuDNN multiply in TF32. By default torch says no for one and yes for the other.

    Reading `allow_tf32` raises if it contradicts `fp32_precision`. So only the latter is read here, and both
    are written, which leaves a plugin free to use either.
    """
    backends: Any = torch.backends
    parts = backends.cuda.matmul, backends.cudnn.conv, backends.cudnn.rnn

    def set_all(values: list[str]) -> None:
        backends.cuda.matmul.allow_tf32, backends.cudnn.allow_tf32 = (one == "tf32" for one in values[:2])
        for part, value in zip(parts, values, strict=True):
            part.fp32_precision = value

    before = [part.fp32_precision for part in parts]
    set_all(["tf32" if tf32 else "ieee"] * 3)
    try:
        yield
    finally:
        set_all(before)


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's generators for the CPU and this device, and restore them afterwards."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        if gpus:
            with current_device(device):
                torch.cuda.manual_seed(seed)
        yield


def fixed_shapes(tensor: Tensor) -> bool:
    """Whether shapes must not depend on values, as a CUDA graph requires.

    A CPU instead gains by skipping padding and finished sentences. Both give the same distributions.
    """
    return tensor.is_cuda or imitating_gpu()


def imitating_gpu() -> bool:
    return _imitating.get()


@contextmanager
def as_on_gpu() -> Iterator[None]:
    """Run on a CPU as a GPU without Triton would: plain operations in fixed shapes."""
    with _imitating.set(True):
        yield
