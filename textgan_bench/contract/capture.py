"""Finding out on a CPU whether a step would survive being frozen into a CUDA graph."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode  # torch documents it under this name only

from textgan_bench.core.method import Losses
from textgan_bench.nn.fast.operation import leaves, tensors_in

READS_BACK = {
    "_local_scalar_dense",
    "is_nonzero",
    "equal",
    "nonzero",
    "masked_select",
    "bincount",
    "_unique2",
}
FACTORIES = {
    "arange",
    "zeros",
    "ones",
    "full",
    "empty",
    "eye",
    "linspace",
    "rand",
    "randn",
    "randint",
    "randperm",
}


class CaptureError(Exception):
    """A step does something that a CUDA graph cannot replay."""


class _Calls(TorchFunctionMode):
    """Refuses host transfers and tensors made without a device, which the dispatcher never sees."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        if name in ("tolist", "numpy", "cpu"):
            raise CaptureError(f"reads values back to the host with .{name}()")
        if name == "tensor" or (name == "new_tensor" and not isinstance(args[1], Tensor)):
            raise CaptureError(f"copies values from the host with {name}()")
        if name in FACTORIES and "device" not in kwargs:
            raise CaptureError(f"calls torch.{name} without a device")
        return function(*args, **kwargs)


class _Operations(TorchDispatchMode):
    """Lists each operation with its constants and shapes, and the older tensors that it touches."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        self.made: set[int] = set()
        self.alive: list[Tensor] = []  # so that no address is used twice

    def __torch_dispatch__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, inputs = operation.overloadpacket.__name__, list(leaves((args, kwargs)))
        if name in READS_BACK:
            raise CaptureError(
                f"reads a value back to the host ({name}), as .item() or an `if` on a tensor does"
            )
        if name.startswith("index") and isinstance(args[1], list | tuple):
            by_mask = any(index is not None and index.dtype == torch.bool for index in args[1])
            if by_mask and (name == "index" or args[2].numel() > 1):
                raise CaptureError("indexes with a mask, which gives a shape that depends on the data")
        outputs = operation(*args, **(kwargs or {}))
        if name == "lift_fresh":  # a Python number on its way into a tensor
            self.made.add(_address(outputs))
            inputs = [outputs.tolist()]
        self.lines.append(f"{name}({', '.join(map(self._described, inputs))})")
        given = {_address(tensor) for tensor in tensors_in(inputs)}
        tensors = list(tensors_in(outputs))
        self.made |= {_address(tensor) for tensor in tensors} - given
        self.alive += [*tensors, *tensors_in(inputs)]
        return outputs

    def _described(self, value: Any) -> str:
        if not isinstance(value, Tensor):
            return repr(value)
        is_new = _address(value) in self.made or not value.numel()
        return f"{list(value.shape)}{'' if is_new else f' at {_address(value):#x}'}"


def _address(tensor: Tensor) -> int:
    return tensor.untyped_storage().data_ptr()


def watched(function: Callable[[], Losses], calls: int = 3) -> Callable[[], Losses]:
    """Wrap a step so that it fails unless its first calls do the same operations on the same tensors."""
    recorded: list[_Operations] = []

    def step() -> Losses:
        if len(recorded) == calls:
            return function()
        recorded.append(_Operations())
        try:
            with _Calls(), recorded[-1]:
                losses = function()
            for before, now in zip_longest(recorded[0].lines, recorded[-1].lines, fillvalue="nothing"):
                if before != now:
                    raise CaptureError(
                        f"changes between calls, from {before} to {now}. Keep whatever changes in a tensor "
                        "made before the step, and update it in place"
                    )
        except CaptureError as error:
            raise CaptureError(f"The step {function.__name__} {error}.") from error
        return losses

    return step
