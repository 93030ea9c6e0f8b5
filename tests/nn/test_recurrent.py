import pytest
import torch

from tests.nn.support import assert_same_as_plain
from textgan_bench.nn import LSTM, BidirectionalLSTM


def plain_states(lstm, inputs, h, c):
    input_weight, state_weight, bias = lstm.weights
    steps = []
    for column in inputs.unbind(1):
        i, f, g, o = (column @ input_weight.T + h @ state_weight.T + bias).chunk(4, 1)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        steps.append(torch.stack([h, c], 1))
    return torch.stack(steps, 1)  # (batch, time, 2, width)


@pytest.mark.parametrize(("size", "width"), [(5, 7), (32, 32), (80, 64), (9, 100)])
class TestAgainstTheEquations:
    def test_from_a_zero_state(self, device, size, width):
        def plain(lstm, inputs):
            return plain_states(lstm, inputs, *lstm.initial(3))[:, :, 0]

        assert_same_as_plain(LSTM(size, width), LSTM.forward, plain, [torch.randn(3, 6, size)], device)

    def test_last_states_from_a_given_one(self, device, size, width):
        def fast(lstm, inputs, mask, h, c):
            every, last = lstm.read(inputs, mask, (h, c))
            return torch.cat([every, torch.stack(last, 1)], 1)

        def plain(lstm, inputs, mask, h, c):
            every = plain_states(lstm, inputs, h, c)
            return torch.cat([every[:, :, 0], every[range(3), [0, 5, 2]]], 1)

        mask = torch.arange(6) < torch.tensor([[1], [6], [3]])
        assert_same_as_plain(
            LSTM(size, width), fast, plain, [torch.randn(3, 6, size), mask, *torch.randn(2, 3, width)], device
        )

    def test_one_step(self, device, size, width):
        def fast(lstm, inputs, h, c):
            return torch.stack(lstm.step(inputs, (h, c)), 1)

        def plain(lstm, inputs, h, c):
            return plain_states(lstm, inputs[:, None], h, c)[:, 0]

        assert_same_as_plain(
            LSTM(size, width), fast, plain, [torch.randn(45, size), *torch.randn(2, 45, width)], device
        )


def test_padding_changes_nothing_in_either_direction(device):
    network, inputs = BidirectionalLSTM(4, 5).to(device), torch.randn(1, 7, 4, device=device)
    mask = torch.arange(7, device=device)[None] < 3
    expected = torch.cat(
        [network.forwards(inputs[:, :3]), network.backwards(inputs[:, :3].flip(1)).flip(1)], -1
    )
    torch.testing.assert_close(network(inputs, mask)[:, :3], expected)
