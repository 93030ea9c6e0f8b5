"""Large matrix products on a CPU through oneDNN.

torch's own go through MKL, which leaves AVX-512 unused on AMD's chips and so takes twice as long there.
"""

from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

ROW_STEP = 64  # oneDNN takes milliseconds to compile for a new shape, so it gets only these round row counts
SMALLEST = 5_000_000  # multiplications; below this its call costs more than it saves

_AVAILABLE = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"

# glibc keeps freed memory only up to twice the largest block that it has seen freed. Without this one, each
# block of logits would go back to the system and be paged in afresh.
torch.empty(31 * 2**20, dtype=torch.uint8, device="cpu")


def suits_onednn(inputs: Tensor, weight: Tensor) -> bool:
    """Whether oneDNN is faster for a layer with this weight on (rows, width) inputs."""
    float32 = inputs.is_cpu and inputs.dtype == weight.dtype == torch.float32
    return _AVAILABLE and float32 and len(inputs) % ROW_STEP == 0 and len(inputs) * weight.numel() >= SMALLEST


def product(left: Tensor, right: Tensor, bias: Tensor | None, onednn: bool) -> Tensor:
    """left @ right.T + bias. oneDNN gives no gradient, and copies `left` unless it is contiguous."""
    if onednn:
        # The call that torch.compile emits for a linear layer. It has no public name.
        return torch.ops.mkldnn._linear_pointwise(left.detach(), right.detach(), bias, "none", [], "")
    return torch.nn.functional.linear(left, right, bias)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return product(inputs, weight, bias, onednn=True)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        (inputs, weight), wanted = ctx.saved_tensors, ctx.needs_input_grad
        return (
            product(upstream, weight.T, None, onednn=True) if wanted[0] else None,
            product(upstream.T, inputs.T, None, onednn=True) if wanted[1] else None,
            upstream.sum(0) if wanted[2] else None,
        )


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    rows = inputs.reshape(-1, inputs.shape[-1])
    if not suits_onednn(rows, weight):
        return NotImplemented
    return _Linear.apply(rows, weight, bias).unflatten(0, inputs.shape[:-1])
