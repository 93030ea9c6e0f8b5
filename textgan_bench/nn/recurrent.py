"""LSTMs whose results do not depend on padding."""

import torch
from torch import Tensor, nn

from textgan_bench.nn.fast import examples
from textgan_bench.nn.fast.operation import operation

State = tuple[Tensor, ...]  # each with the batch on its first axis


@operation(examples.lstm_step, triton="kernels.lstm:step")
def lstm_step(inputs: Tensor, h: Tensor, c: Tensor, /, *weights: Tensor) -> State:
    """The next h and c. `weights` are those of a `torch.nn.LSTM` whose second bias is zero."""
    return tuple(torch.lstm_cell(inputs, (h, c), *weights))


@operation(examples.lstm_sequence, triton="kernels.lstm:sequence")
def lstm_sequence(inputs: Tensor, h: Tensor | None, c: Tensor | None, /, *weights: Tensor) -> State:
    """h and c at every step, each (batch, time, width), from the given state or else from zeros."""
    if h is None or c is None:
        h = c = inputs.new_zeros(len(inputs), weights[1].shape[1])
    steps = [(h, c)]
    for column in inputs.unbind(1):
        steps.append(torch.lstm_cell(column, steps[-1], *weights))
    return tuple(torch.stack(parts, 1) for parts in zip(*steps[1:], strict=True))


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
        h, c = state
        return lstm_step(inputs, h, c, *self.layer.parameters())

    def forward(self, inputs: Tensor, state: State | None = None) -> Tensor:
        """(batch, time, input) -> h at every step, (batch, time, width)."""
        states = lstm_sequence.fast(inputs, *state or (None, None), *self.layer.parameters())
        if states is not NotImplemented:
            return states[0]
        # torch's own layer is faster than the loop, and serves here, where no c is needed.
        start = None if state is None else tuple(part[None].contiguous() for part in state)
        return self.layer(inputs, start)[0]

    def read(self, inputs: Tensor, mask: Tensor, state: State | None = None) -> tuple[Tensor, State]:
        """h at every step, and each row's state after the last position that its `mask` covers."""
        first_h, first_c = state or (None, None)
        h, c = lstm_sequence(inputs, first_h, first_c, *self.layer.parameters())
        last = (mask.sum(1) - 1).clamp(min=0)[:, None, None].expand(-1, 1, self.width)
        return h, (h.gather(1, last)[:, 0], c.gather(1, last)[:, 0])


def reversed_sentences(values: Tensor, mask: Tensor) -> Tensor:
    """Reverses each sentence of (batch, time, width), with its padding still at the end."""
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
