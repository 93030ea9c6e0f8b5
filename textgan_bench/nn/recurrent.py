"""LSTMs whose results do not depend on padding."""

import torch
from torch import Tensor, nn

from textgan_bench.nn import kernels
from textgan_bench.nn.device import has_kernels

KERNEL_WIDTH = 64  # beyond this the state matrix no longer fits in registers, and cuDNN takes over

State = tuple[Tensor, ...]  # each with the batch on its first axis


class LSTM(nn.Module):
    """One layer with one bias, as in the papers. Its state is (h, c)."""

    def __init__(self, input_size: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.layer = nn.LSTM(input_size, width, batch_first=True)
        # torch has a second bias, which would double the rate at which Adam moves the first.
        self.layer.get_parameter("bias_hh_l0").requires_grad_(False).zero_()

    @property
    def weights(self) -> tuple[Tensor, Tensor, Tensor]:
        """The input matrix, the state matrix and the bias, with the gates in the order i, f, g, o."""
        inputs, states, bias, _ = self.layer.parameters()
        return inputs, states, bias

    def initial(self, n: int) -> State:
        zeros = self.weights[0].new_zeros(n, self.width)
        return zeros, zeros

    def step(self, inputs: Tensor, state: State) -> State:
        """(batch, input) -> the next state."""
        if self._is_narrow(inputs) and inputs.shape[1] <= 4 * KERNEL_WIDTH and not torch.is_grad_enabled():
            return kernels.lstm.cell(inputs, *state, *self.weights)
        h, c = torch.lstm_cell(inputs, state, *self.layer.parameters())
        return h, c

    def forward(self, inputs: Tensor, state: State | None = None) -> Tensor:
        """(batch, time, input) -> h at every step, (batch, time, width)."""
        if self._is_narrow(inputs):
            return self._states(inputs, state)[0]
        start = None if state is None else tuple(part[None].contiguous() for part in state)
        return self.layer(inputs, start)[0]

    def read(self, inputs: Tensor, mask: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """h at every step, and each row's state after the last position that its `mask` covers."""
        h, c = self._states(inputs, state)
        last = (mask.sum(1) - 1).clamp(min=0)[:, None, None].expand(-1, 1, self.width)
        return h, (h.gather(1, last)[:, 0], c.gather(1, last)[:, 0])

    def _states(self, inputs: Tensor, state: State | None) -> State:
        """h and c at every step."""
        if self._is_narrow(inputs):
            input_weight, state_weight, bias = self.weights
            projected = nn.functional.linear(inputs, input_weight, bias)
            return kernels.lstm.Recurrence.apply(projected, state_weight, *state or (None, None))
        state = state or self.initial(len(inputs))
        steps = []
        for column in inputs.unbind(1):
            state = self.step(column, state)
            steps.append(state)
        return tuple(torch.stack(parts, 1) for parts in zip(*steps, strict=True))

    def _is_narrow(self, inputs: Tensor) -> bool:
        return self.width <= KERNEL_WIDTH and has_kernels(inputs)


def reversed_sentences(values: Tensor, mask: Tensor) -> Tensor:
    """Each row of (batch, time, width) backwards, its padding left behind it. Its own inverse."""
    time = torch.arange(values.shape[1], device=values.device)
    order = torch.where(mask, mask.sum(1, keepdim=True) - 1 - time, time)
    return values.gather(1, order[..., None].expand_as(values))


class BidirectionalLSTM(nn.Module):
    """Reads each sentence from its first token and from its true last one."""

    def __init__(self, input_size: int, width: int) -> None:
        super().__init__()
        self.forwards = LSTM(input_size, width)
        self.backwards = LSTM(input_size, width)

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """(batch, time, input) -> (batch, time, 2 * width), meaningless where `mask` is off."""
        backwards = reversed_sentences(self.backwards(reversed_sentences(inputs, mask)), mask)
        return torch.cat([self.forwards(inputs), backwards], -1)
