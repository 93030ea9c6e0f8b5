from dataclasses import replace
from itertools import pairwise

import pytest
import torch
from torch.nn import functional

from tests.metrics.cases import compute, corrupted, dataset, inputs_of, topical, value
from textgan_bench.metrics.critic import PENALTY, Critic


@pytest.mark.parametrize("length", [1, 2, 7])
def test_loss_and_gradients_equal_the_plain_one_hot_formula(length):
    torch.manual_seed(0)
    critic = Critic(9, length).double()
    critic.output.weight.data *= 2000  # so that the penalty is in force
    real, generated = torch.randint(9, (2, 5, length))
    mix = torch.rand(5, length, 1, dtype=torch.float64)

    def f(one_hot):
        states = (one_hot @ critic.table).transpose(1, 2)
        for layer, stride in zip(critic.convolutions, (2, 1, 2), strict=True):
            kernel = layer.weight.view(128, 4, 128).transpose(1, 2)
            states = functional.softplus(
                functional.conv1d(functional.pad(states, (1, 2)), kernel, layer.bias, stride)
            )
        return critic.output(states.transpose(1, 2).flatten(1))

    x, y = (functional.one_hot(side, 9).double() for side in (real, generated))
    between = (mix * x + (1 - mix) * y).requires_grad_()
    norms = torch.autograd.grad(f(between).sum(), between, create_graph=True)[0].flatten(1).norm(dim=1)
    assert norms.max() > 1
    plain = f(y).mean() - f(x).mean() + PENALTY * (norms - 1).relu().square().mean()
    fast = critic.loss(real, generated, mix)
    torch.testing.assert_close(fast, plain)
    weights = list(critic.parameters())
    torch.testing.assert_close(torch.autograd.grad(fast, weights), torch.autograd.grad(plain, weights))


def test_rises_as_real_text_is_corrupted():
    data, samples = dataset(test=topical(1000, 0), size=42, max_length=8), topical(1000, 1)
    noisy = [corrupted(samples, share, size=6) for share in (0, 0.2, 0.5, 0.9)]
    scores = [compute(["ewmd_test"], inputs_of(text, data, critic_steps=50))["ewmd_test"] for text in noisy]
    for low, high in pairwise(scores):
        assert high.value > low.value + 3 * high.details["spread"]
    clean = scores[0]
    assert abs(clean.value) < 3 * clean.details["spread"]
    assert abs(clean.details["floor"]) < 3 * clean.details["floor_spread"]


def test_each_split_has_its_own_distance():
    train = topical(60, 0)
    data = dataset(train, [[2, 2, 2]] * 60, size=42, max_length=8)
    assert value("ewmd_train", train, data, critic_steps=5) == 0
    assert value("ewmd_test", train, data, critic_steps=5) > 0


def test_ignores_and_keeps_the_callers_torch_state():
    data, samples = dataset(test=topical(20, 0), size=42, max_length=8), topical(20, 1)
    state = torch.manual_seed(1).get_state()
    first = value("ewmd_test", samples, data, critic_steps=2)
    assert torch.equal(torch.get_rng_state(), state)
    torch.manual_seed(2)
    with torch.inference_mode():
        assert value("ewmd_test", samples, data, critic_steps=2) == first


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_on_a_gpu():
    data = dataset(test=topical(200, 0), size=42, max_length=8)
    collapsed = replace(inputs_of([[2, 2, 2]] * 200, data, critic_steps=25), device="cuda")
    score = compute(["ewmd_test"], collapsed)["ewmd_test"]
    assert score.value > 3 * score.details["spread"]
