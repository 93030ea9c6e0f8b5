"""Comparing each fast operation with its plain definition on a device, and remembering the answer."""

import json
import logging
import os
import platform
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from timeit import timeit
from typing import Any

import torch
from pydantic import TypeAdapter, ValidationError
from torch import Tensor

from textgan_bench.core.files import write_atomically
from textgan_bench.nn.device import hardware_name, is_eager, is_plain, precision, seeded
from textgan_bench.nn.fast.examples import DISTINCT_ROWS
from textgan_bench.nn.fast.operation import OPERATIONS, Operation, backend, tensors_in
from textgan_bench.text.downloads import cache_folder

# For each operation that has a fast version for the device: what is wrong with it, or "".
Faults = dict[str, str]

TOLERANCE = {False: 1e-4, True: 1e-2}  # of each tensor's norm, in float32 and in TF32
FREQUENCY_LIMIT = 6.0  # standard deviations of the chi-square statistic

log = logging.getLogger(__name__)


def operations_used(device: torch.device) -> dict[str, str]:
    """For a run's record: each operation, and CUDA graphs, as "fast" or "plain"."""
    fast = set() if is_plain() else set(admitted(device))
    if device.type == "cuda" and not is_eager():
        fast.add("cuda_graphs")
    return {name: "fast" if name in fast else "plain" for name in sorted([*OPERATIONS, "cuda_graphs"])}


@cache
def admitted(device: torch.device) -> frozenset[str]:
    """The operations whose fast versions may run on the device. A warning names those that may not."""
    try:
        faults = TypeAdapter(Faults).validate_json(_cache_file(device).read_bytes())
    except OSError, ValidationError:
        faults = compare_all(device)
    if failed := [name for name, fault in faults.items() if fault]:
        log.warning(
            "On %s, plain torch replaces the fast %s. %s %s. `textgan-bench doctor` says more.",
            *(device, ", ".join(failed), failed[0], faults[failed[0]]),
        )
    return frozenset(faults.keys() - failed)


def compare_all(device: torch.device) -> Faults:
    """Compare afresh, and store the answer in the user's cache if that can be written."""

    def compare_each() -> Faults:
        found = {name: compare(one, backend(device), device) for name, one in OPERATIONS.items()}
        return {name: fault for name, fault in found.items() if fault is not None}

    # A new thread has none of the caller's modes, such as `no_grad` or the contract check's watchers.
    with ThreadPoolExecutor(1) as thread:
        faults = thread.submit(compare_each).result()
    # A lack of memory says nothing about an operation: other jobs may have held it.
    if not re.search("MemoryError|out of memory|allocate memory", " ".join(faults.values())):
        with suppress(OSError):
            write_atomically(_cache_file(device), json.dumps(faults))
    return faults


def compare(operation: Operation, kind: str, device: torch.device) -> str | None:
    """The fault of one backend's version, "" if it agrees, or None if no such version applies here."""
    if kind not in operation.versions:
        return None
    fast, fault = partial(operation.unchecked, kind), None
    try:
        with seeded(0, device):
            for arguments in operation.examples():
                with precision(tf32=False):
                    expected = results(operation.plain, moved(arguments, device, torch.float64))
                for tf32 in (False, True) if kind == "triton" else (False,):
                    with precision(tf32):
                        found = results(fast, moved(arguments, device, torch.float32))
                    if found and (fault := _difference(found, expected, TOLERANCE[tf32], operation.random)):
                        return fault
                    fault = "" if found else fault
    except Exception as error:
        lines = str(error).strip().splitlines() or [""]  # a compiler puts the cause last
        return f"does not run ({type(error).__name__}: {lines[-1][:200]})"
    return fault


def speed_up(operation: Operation, device: torch.device) -> float:
    """The plain definition's time over the fast version's on the last example, with gradients, eagerly."""
    *_, example = operation.examples()
    arguments = moved(example, device, torch.float32)
    sources = [tensor for tensor in tensors_in(arguments) if tensor.requires_grad]

    def call(function: Callable[..., Any]) -> None:
        with torch.set_grad_enabled(bool(sources)):
            outputs = function(*arguments)
        if sources:
            torch.autograd.grad([output.sum() for output in tensors_in(outputs)], sources)
        if device.type == "cuda":
            torch.cuda.synchronize(device)

    both = operation.plain, partial(operation.unchecked, backend(device))
    with precision(tf32=True):
        timings = [[timeit(partial(call, function), number=1) for function in both] for _ in range(7)]
    plain, fast = map(min, zip(*timings, strict=True))
    return plain / fast


def moved(value: Any, device: torch.device, dtype: torch.dtype) -> Any:
    """A copy of example arguments on the device, with `dtype` for those that are floating point."""
    if isinstance(value, list | tuple):
        return type(value)(moved(item, device, dtype) for item in value)
    if not isinstance(value, Tensor):
        return value
    copy = value.detach().to(device, dtype if value.is_floating_point() else value.dtype, copy=True)
    return copy.requires_grad_(value.requires_grad)


def results(function: Callable[..., Any], arguments: tuple[Any, ...]) -> dict[str, list[Tensor]]:
    """All that a call gives or changes. Empty if the function does not cover these arguments."""
    with torch.no_grad():
        outputs = function(*arguments)
    if outputs is NotImplemented:
        return {}
    found = {"values": list(tensors_in(outputs)), "arguments": list(tensors_in(arguments))}
    if sources := [tensor for tensor in found["arguments"] if tensor.requires_grad]:
        found["values in training"] = outputs = list(tensors_in(function(*arguments)))
        generator = torch.Generator().manual_seed(0)
        sums = [(one * torch.randn(one.shape, generator=generator).to(one)).sum() for one in outputs]
        found["gradients"] = list(torch.autograd.grad(sums, sources, materialize_grads=True))
    return found


def _difference(
    found: dict[str, list[Tensor]], expected: dict[str, list[Tensor]], tolerance: float, random: bool
) -> str:
    if random:
        excess = _frequency_excess(found["values"][0].cpu(), expected["values"][0].cpu())
        return "" if excess < FREQUENCY_LIMIT else f"draws other frequencies ({excess:.0f} deviations off)"
    for part, tensors in expected.items():
        for ours, exact in zip(found[part], tensors, strict=True):
            ours, exact = ours.detach().double(), exact.detach().double()
            if ours.shape != exact.shape:
                return f"gives {part} of another shape"
            error = float((ours - exact).norm() / (exact.norm() + 1e-6))
            if not error <= tolerance:
                return f"gives other {part} (relative error {error:.2g})"
    return ""


def _frequency_excess(ours: Tensor, theirs: Tensor) -> float:
    """A two-sample chi-square test of the ids drawn for each distinct row, in standard deviations."""
    row = torch.arange(len(theirs)) % DISTINCT_ROWS
    cells = torch.stack([ours, theirs]) * DISTINCT_ROWS + row
    first, second = (side.bincount(minlength=int(cells.max()) + 1).double() for side in cells)
    seen = first + second > 0
    statistic, freedom = ((first - second)[seen] ** 2 / (first + second)[seen]).sum(), seen.sum()
    return float((statistic - freedom) / (2 * freedom).sqrt())


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "torch": str(torch.__version__), "triton": "none"}
    with suppress(PackageNotFoundError):
        versions["triton"] = version("triton")
    return versions | {"numpy": version("numpy")}


def _cache_file(device: torch.device) -> Path:
    """Named by all that the answer depends on."""
    digest = sha256(json.dumps([library_versions(), hardware_name(device), backend(device)]).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    folder = os.environ.get("TEXTGAN_BENCH_CACHE") or cache_folder()
    return Path(folder, "operations", f"{digest.hexdigest()[:16]}.json")
