"""Declaring an operation: its plain definition, its fast versions and example inputs.

    @operation(examples.highway_gate, triton="kernels.highway:gate")
    def highway_gate(features, projected): ...

A call runs the fast version for its device if that agreed with the plain definition on the examples. A fast
version returns `NotImplemented` for inputs that it does not cover. Neither may call another operation.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

import torch
from torch import Tensor

from textgan_bench.nn.device import current_device, imitating_gpu, is_plain

Examples = Callable[[], Iterator[tuple[Any, ...]]]  # arguments on the CPU; the last have a real run's sizes

DTYPES = {"cpu": (torch.float32, torch.float64), "triton": (torch.float32,)}
OPERATIONS: dict[str, Operation] = {}


@dataclass(frozen=True)
class Operation[**Arguments, Result]:
    plain: Callable[Arguments, Result]
    examples: Examples
    versions: dict[str, str]  # for each backend, "module:function" within this package
    random: bool  # it draws an id for each row, so only frequencies can be compared

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> Result:
        result = self.fast(*arguments)
        return self.plain(*arguments, **_) if result is NotImplemented else result

    def fast(self, *arguments: Any) -> Any:
        """The fast version's result, or `NotImplemented` where the plain definition has to serve."""
        first = next(tensors_in(arguments))
        if is_plain() or imitating_gpu() or not first.numel():
            return NotImplemented
        kind = backend(first.device)
        if kind not in self.versions or first.dtype not in DTYPES[kind]:
            return NotImplemented
        if torch.is_autocast_enabled(first.device.type) or self.plain.__name__ not in _admitted(first.device):
            return NotImplemented
        return self.unchecked(kind, *arguments)

    def unchecked(self, kind: str, *arguments: Any) -> Any:
        """The result of one backend's version, whatever the comparison said of it."""
        with current_device(next(tensors_in(arguments)).device):  # Triton launches on the current one
            result = _load(self.versions[kind])(*arguments)
        outputs = list(tensors_in(result))
        if not any(output.requires_grad for output in outputs):
            return result
        linked = _HigherOrder.apply(self.plain, len(outputs), *outputs, *arguments)
        return linked[0] if isinstance(result, Tensor) else linked


def operation[**Arguments, Result](
    examples: Examples, *, random: bool = False, **versions: str
) -> Callable[[Callable[Arguments, Result]], Operation[Arguments, Result]]:
    """Decorates a plain definition, whose arguments are positional. The backends are `cpu` and `triton`."""

    def declare(plain: Callable[Arguments, Result]) -> Operation[Arguments, Result]:
        OPERATIONS[plain.__name__] = declared = Operation(plain, examples, versions, random)
        return declared

    return declare


@cache
def backend(device: torch.device) -> str:
    """The kind of fast version that runs on the device, or "". Triton supports Ampere and later GPUs."""
    if device.type == "cuda" and find_spec("triton") and torch.cuda.get_device_capability(device) >= (8, 0):
        return "triton"
    return "cpu" if device.type == "cpu" else ""


def leaves(value: Any) -> Iterator[Any]:
    """The items of nested lists, tuples and dictionaries."""
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def tensors_in(value: Any) -> Iterator[Tensor]:
    return (leaf for leaf in leaves(value) if isinstance(leaf, Tensor))


@cache
def _admitted(device: torch.device) -> frozenset[str]:
    from textgan_bench.nn.fast.comparison import admitted

    return admitted(device)


@cache
def _load(name: str) -> Callable[..., Any]:
    return resolve_name(f"{__package__}.{name}")


class _HigherOrder(torch.autograd.Function):
    """Passes on a fast version's outputs, and makes their gradients differentiable.

    A hand-written backward pass is a constant to autograd, which would make a gradient penalty do nothing.
    So under `create_graph=True` the gradient comes from the plain definition instead.
    """

    @staticmethod
    def forward(ctx: Any, plain: Callable[..., Any], count: int, *given: Any) -> tuple[Tensor, ...]:
        outputs, arguments = given[:count], given[count:]
        ctx.plain, ctx.constants = plain, [None if isinstance(one, Tensor) else one for one in arguments]
        ctx.save_for_backward(*(one if isinstance(one, Tensor) else None for one in arguments))
        ctx.set_materialize_grads(False)
        return tuple(output.detach() for output in outputs)

    @staticmethod
    def backward(ctx: Any, *upstream: Tensor | None) -> tuple[Tensor | None, ...]:
        if not torch.is_grad_enabled() or all(one is None for one in upstream):
            return None, None, *upstream, *[None] * len(ctx.constants)
        # Views, so that an argument computed from another is not counted twice.
        arguments = [
            constant if tensor is None else tensor.view_as(tensor)
            for tensor, constant in zip(ctx.saved_tensors, ctx.constants, strict=True)
        ]
        wanted = [isinstance(one, Tensor) and one.requires_grad for one in arguments]
        pairs = zip(tensors_in(ctx.plain(*arguments)), upstream, strict=True)
        outputs, weights = zip(*(pair for pair in pairs if pair[1] is not None), strict=True)
        sources = [one for one, is_wanted in zip(arguments, wanted, strict=True) if is_wanted]
        found = iter(torch.autograd.grad(outputs, sources, weights, create_graph=True, allow_unused=True))
        return *[None] * (2 + len(upstream)), *(next(found) if is_wanted else None for is_wanted in wanted)
