"""Optimisers that take a loss, keep their state in fixed tensors, and so fit in a CUDA graph."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from textgan_bench.nn.fast import examples
from textgan_bench.nn.fast.operation import operation


def clipped_to(limit: float | None, gradients: list[Tensor]) -> list[Tensor]:
    """The gradients, scaled down if their global norm is above the limit."""
    if limit is None:
        return gradients
    norm = nn.utils.get_total_norm(gradients, foreach=True)
    return list(torch.foreach.div(gradients, (norm / limit).clamp_(min=1)))


@operation(examples.adam_step, triton="kernels.adam:step")
def adam_step(
    parameters: list[Tensor],
    gradients: list[Tensor],
    means: list[Tensor],
    squares: list[Tensor],
    steps: Tensor,
    rate: float,
    betas: tuple[float, float],
    epsilon: float,
    decay: float,
    clip: float | None,
    /,
) -> None:
    """One AdamW update, in place. This is torch.optim's function: its classes take seconds to import."""
    counts = list(steps.float().repeat(len(parameters)))  # torch keeps a count for each tensor
    adamw(
        parameters, clipped_to(clip, gradients), means, squares, [], counts, fused=True, amsgrad=False,
        beta1=betas[0], beta2=betas[1], lr=rate, weight_decay=decay, eps=epsilon, maximize=False,
    )  # fmt: skip
    steps += 1


class Optimiser:
    """Clips gradients to a global norm and applies a subclass's rule. Nothing is left in `.grad`."""

    def __init__(self, trained: nn.Module | Iterable[Tensor], rate: float, clip: float | None) -> None:
        parameters = trained.parameters() if isinstance(trained, nn.Module) else trained
        self.parameters = [weights for weights in parameters if weights.requires_grad]
        self.rate, self.clip = rate, clip
        self.state: dict[str, list[Tensor]] = {}

    def minimise(self, loss: Tensor, *, retain_graph: bool = False) -> Tensor:
        """Take one step that lowers `loss`, and return it detached."""
        gradients = torch.autograd.grad(
            loss, self.parameters, retain_graph=retain_graph, materialize_grads=True
        )
        with torch.no_grad():
            self._update([gradient.contiguous() for gradient in gradients])
        return loss.detach()

    def _update(self, gradients: list[Tensor]) -> None:
        raise NotImplementedError

    def state_dict(self) -> dict[str, list[Tensor]]:
        return self.state

    def load_state_dict(self, state: dict[str, list[Tensor]]) -> None:
        for name, tensors in self.state.items():
            for tensor, saved in zip(tensors, state[name], strict=True):
                tensor.copy_(saved)


class Adam(Optimiser):
    """Adam, with AdamW's decoupled `weight_decay`."""

    epsilon = 1e-8

    def __init__(
        self,
        trained: nn.Module | Iterable[Tensor],
        rate: float,
        *,
        clip: float | None = None,
        betas: tuple[float, float] = (0.9, 0.999),
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(trained, rate, clip)
        self.betas, self.weight_decay = betas, weight_decay
        self.state = {
            "means": [torch.zeros_like(weights) for weights in self.parameters],
            "squares": [torch.zeros_like(weights) for weights in self.parameters],
            "steps": [torch.zeros((), dtype=torch.float32, device=self.parameters[0].device)],
        }

    def _update(self, gradients: list[Tensor]) -> None:
        means, squares, (steps,) = self.state.values()
        settings = self.rate, self.betas, self.epsilon, self.weight_decay, self.clip
        adam_step(self.parameters, gradients, means, squares, steps, *settings)


class RMSProp(Optimiser):
    """RMSProp as TensorFlow has it: the mean square starts at 1, and ε goes under the root."""

    def __init__(
        self,
        trained: nn.Module | Iterable[Tensor],
        rate: float,
        *,
        clip: float | None = None,
        decay: float = 0.9,
    ) -> None:
        super().__init__(trained, rate, clip)
        self.decay = decay
        self.state = {"squares": [torch.ones_like(weights) for weights in self.parameters]}

    def _update(self, gradients: list[Tensor]) -> None:
        clipped = clipped_to(self.clip, gradients)
        for weights, square, gradient in zip(self.parameters, self.state["squares"], clipped, strict=True):
            square.lerp_(gradient.square(), 1 - self.decay)
            weights.addcdiv_(gradient, (square + 1e-10).sqrt_(), value=-self.rate)
